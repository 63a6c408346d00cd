"""The sample: its rules alone, and the whole of it against the real server."""

import numpy as np
import pytest

from arbridge.state import Presence, Review, Teaching
from testkit.scripted import make_object
from testkit.server import serving
from testkit.solids import make_box
from testkit.unity.player import Player

pytestmark = pytest.mark.engine


def plank(x, y, thickness=40):
    return [[x - 100, y], [x + 100, y], [x + 100, y + thickness], [x - 100, y + thickness]]


@pytest.fixture
def game(core):
    """Just begun, with one bat and no star in play."""
    begun = core.Game(1)
    bat = core.Bench.AddBat(begun)
    bat.See(plank(*begun.StartStar), 0, 0)
    begun.Step(0.01)
    assert begun.Phase == "Playing"
    return begun


def drop(core, game, position, velocity=(0, 0), lit=False):
    star = core.Bench.AddStar(game)
    star.Position, star.Velocity, star.IsLit = position, velocity, lit
    return star


@pytest.mark.parametrize("finds", [0, 1])
def test_a_thin_fast_bat_never_passes_through_a_star_unless_it_jumped(core, game, finds):
    (bat,) = game.Bats
    bat.See(plank(300, 0, 2), 1, 0)
    star = drop(core, game, (300, 200), (0, -1500))
    bat.See(plank(300, 380, 2), 1 + 1 / 30, finds)
    game.Step(1 / 30)
    assert star.IsLit == (star.Velocity[1] > 0) == (finds == 0)


@pytest.mark.parametrize(
    ("lit", "speed", "points", "flies_on"), [(False, 500, 0, True), (True, 500, 100, False), (True, 1200, 200, True)]
)
def test_only_a_lit_star_pops_a_lantern_and_a_fast_one_smashes_on(core, game, lit, speed, points, flies_on):
    star = drop(core, game, game.Sky.Lanterns[0].Position, (0, speed), lit)
    game.Step(0.001)
    assert (game.Sky.Score.Points, star in game.Sky.Stars) == (points, flies_on)


def test_a_nova_aims_every_star_and_a_pop_sets_off_its_neighbours(core, game):
    lanterns = game.Sky.Lanterns
    for lantern, x in zip(lanterns, (100, 250, 400, 900, 1200), strict=True):
        lantern.Position, lantern.Heading = (x, 500), 1
    game.Nova(game.Bats[0])  # With no star to send, it keeps its charge.
    drop(core, game, (100, 300))
    game.Nova(game.Bats[0])
    for _ in range(6):
        game.Step(0.1)
    assert [lantern.IsUp for lantern in lanterns] == [False, False, False, True, True]
    assert (game.Sky.Score.Multiplier, game.Sky.Score.Charge) == (2, 3)


def test_a_bat_that_only_turns_strikes_what_its_tip_sweeps_over(core, game):
    (bat,) = game.Bats
    bat.See([[299, 200], [301, 200], [301, 0], [299, 0]], 1, 1, -np.pi / 2)
    swept, beside = (drop(core, game, (x, 45)) for x in (355, 245))
    bat.See(plank(300, 99, 2), 1.03, 1, 0)  # Anticlockwise, from upright to level.
    game.Step(0.03)
    assert (swept.IsLit, beside.IsLit) == (True, False)
    assert swept.Velocity[1] > 1000
    assert np.hypot(*swept.Velocity) == pytest.approx(1500, rel=0.01)


@pytest.mark.parametrize(("lit", "bat_height", "speed"), [(False, 50, 270), (True, 50, 0), (False, 650, 0)])
def test_an_unlit_star_homes_on_a_bat_below_it(core, game, lit, bat_height, speed):
    game.Bats[0].See(plank(900, bat_height), 1, 1)
    star = drop(core, game, (300, 350), lit=lit)
    for _ in range(4):
        game.Step(0.1)
    assert star.Velocity[0] == pytest.approx(speed)


@pytest.mark.parametrize(("bearing", "turn"), [(0.5, 0.375), (-0.5, -0.375), (0.7, 0)])
def test_a_launch_near_a_lantern_is_turned_most_of_the_way_to_it(core, game, bearing, turn):
    for lantern in game.Sky.Lanterns:
        lantern.Position = (640 + 400 * float(np.tan(bearing)), 560)
    game.Bats[0].See(plank(640, 99.6), 1, 1)
    game.Bats[0].See(plank(640, 100), 1.001, 1)
    star = drop(core, game, (640, 159), (0, -100))
    game.Step(0.001)
    assert np.arctan2(*star.Velocity) == pytest.approx(turn, abs=0.01)


def test_a_good_player_rises_through_the_levels_and_an_idle_one_loses(core, game):
    happened = core.Bench.Swing(game, game.Bats[0], 40)
    assert {"Hit", "Pop", "Level"} < set(happened)
    game.Bats[0].See(plank(-500, -500), 100, 1)
    for _ in range(300):
        game.Step(0.1)
    assert (game.Phase, game.CanStart, game.Sky.Score.Lives) == ("GameOver", True, 0)
    assert game.Best >= game.Sky.Score.Points > 0


@pytest.mark.parametrize("width", [60, 1200])
def test_a_bat_that_only_trembles_loses_without_a_point(core, game, width):
    random = np.random.default_rng(1)
    for frame in range(30 * 40):
        outline = np.multiply(plank(0, 0), (width / 200, 1)) + random.uniform((638.5, 118.5), (641.5, 121.5))
        game.Bats[0].See(outline.tolist(), frame / 30, 1)
        game.Step(1 / 30)
    assert (game.Phase, game.Best) == ("GameOver", 0)


def test_no_game_starts_on_a_bat_that_is_under_review_rejected_or_being_turned(unity, server):
    bat = make_object((290, 270, 60, 60), geometry=make_box())  # On the start star.
    starfall, bridge = unity.add("StarfallGame"), unity.ARBridge.Instance
    starfall._teacher.teachWhenEmpty = False
    for objects, review in [({"bat": bat}, True), ({}, False), ({"bat": bat}, True), ({"bat": bat}, False)]:
        server.snapshot.objects, server.snapshot.review = objects, Review("bat", 2, 0.3) if review else None
        for _ in range(3):
            sequence = server.step()
            unity.until(lambda sequence=sequence: bridge.Sequence == sequence)
        assert starfall.Game.Phase == "Title"
    bat.geometry = make_box(sides=0xFFF)
    server.stream()
    unity.until(lambda: starfall.Game.Phase == "Playing")


@pytest.mark.parametrize("backwards", [False, True])
def test_leaving_play_in_the_middle_of_a_game_is_quiet_and_leaves_nothing(unity, server, backwards):
    server.picture = np.zeros((480, 640, 3), np.uint8)
    server.stream()
    starfall = unity.add("StarfallGame")
    unity.until(lambda: starfall.Game.HasBat and unity.ARBridge.Instance.Find().MaskTexture)
    unity.Engine.ExitPlay(backwards)
    assert unity.Engine.Objects == []


def test_it_teaches_a_bat_and_pauses_without_it(unity, server):
    del server.objects["ball"]
    starfall = unity.add("StarfallGame")
    server._answer = lambda request: None
    server.stream()
    unity.until(lambda: server.requests)
    server.snapshot.teaching = Teaching((320, 240, 80), 4, 0.2)
    unity.until(lambda: unity.GUI.Dots)
    bat = make_object((290, 270, 60, 60))  # On the start star.
    server.snapshot.teaching, server.snapshot.objects = None, {"bat": bat}
    server.requests[0].reply(name="bat", advice=[])
    unity.until(lambda: "Got it! Now wave it about" in unity.GUI.Texts and starfall._probation.IsOn)

    unity.frames()
    unity.Engine.Frame(11)  # It has not moved, so it was the wall.
    unity.until(lambda: len(server.requests) == 2)
    server.requests[1].reply(name="bat", advice=[])
    unity.until(lambda: starfall._probation.IsOn)
    assert starfall.Game.Phase == "Title"
    bat.outline = make_object((335, 270, 60, 60)).outline
    unity.until(lambda: starfall.Game.Phase == "Playing")
    drop(unity, starfall.Game, (100, 690))
    bat.buttons["push"] = 2
    unity.until(lambda: starfall.Game.Sky.Score.Charge < 5)
    for presence, phase in [(Presence.LOST, "Paused"), (Presence.TRACKED, "Playing")]:
        bat.state = presence
        unity.until(lambda phase=phase: starfall.Game.Phase == phase)

    unity.Keyboard.current.tKey.wasPressedThisFrame = True
    unity.until(lambda: [each.name for each in server.commands] == ["bat"] * 3)
    server.close()
    unity.until(lambda: any("Run: arbridge serve" in text for text in unity.GUI.Texts))


def test_a_whole_game_plays_itself_against_the_demo(built):
    with serving("--demo", "--mirror") as server, Player(built[1], server.environment, "de-DE") as unity:
        unity.Screen.width, unity.Screen.height = 320, 180
        starfall, bridge = unity.add("StarfallGame"), unity.ARBridge.Instance
        game = starfall.Game = unity.Game(1)
        ball = unity.until(lambda: bridge.CameraTexture and (each := bridge.Find("ball")).MaskTexture and each)
        x, y, w, h = np.divide(ball.Box, 4)
        shot = unity.shoot(starfall._camera)
        assert shot[int(180 - y - h / 2), int(x + w / 2)].max() > 1.5 * np.median(
            shot.max(axis=2)
        )  # Lit, in the night.

        unity.Time.timeScale = 6
        unity.until(lambda: game.Best > 0)

        def is_over():
            for _ in range(20):  # The demo plays well, so the rest of the game runs ahead of it.
                if game.Phase == "Playing":
                    game.Step(0.1)
            return game.Phase == "GameOver"

        unity.until(is_over)
        unity.frames()
        assert unity.Engine.Sounds > 5
        assert unity.PlayerPrefs.GetInt("Starfall.Best") == game.Best
        assert (unity.Engine.Errors, unity.Engine.Warnings) == ([], [])
