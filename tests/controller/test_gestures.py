import pytest

from arbridge.controller.settings import Settings
from arbridge.state import Presence
from testkit.controller.footage import real_clip
from testkit.controller.hands import REST, Hand, from_boxes, presses, score
from tests.controller.motions import Player

RATES = pytest.mark.parametrize("rate", [15, 30, 60])


def pressed(hand, rate=30, **settings):
    return [button for _, button in presses(Player(rate, **settings).follow(hand.wait(0.6)))]


@RATES
def test_gestures_are_found_in_time_and_released(rate):
    hand = Hand(rate).perform_all(15)
    states = from_boxes(hand, rate)
    found, wrong = score(hand, presses(states))
    assert found >= 0.95 * len(hand.gestures)
    assert wrong <= 1
    assert not any(edges % 2 for edges in states[-1][1].buttons.values())


@RATES
def test_aiming_presses_less_than_once_a_minute(rate):
    assert len(presses(from_boxes(Hand(rate).aim(300), rate))) < 5


@RATES
@pytest.mark.parametrize("pause", [0.001, 0.15])
def test_a_flick_that_snaps_back_is_one_flick(rate, pause):
    assert pressed(Hand().move((0.15, 0, 0), 0.15).wait(pause).move((0, 0, 0), 0.15), rate) == ["flick_right"]


@RATES
def test_a_flick_may_have_a_backswing(rate):
    assert pressed(Hand().move((0, -0.04, 0), 0.15).move((0, 0.12, 0), 0.15), rate) == ["flick_up"]


def test_pulling_back_is_no_push():
    assert pressed(Hand().move((0, 0, -0.2), 0.2)) == []


def test_from_the_side_a_push_may_go_at_the_camera():
    assert pressed(Hand().move((0.42, 0.2, 0), 2).move((0.315, 0.15, 0.175), 0.2)) == ["push"]


@pytest.mark.parametrize("rate", [30, 60])
def test_a_tracker_that_jumps_presses_nothing(rate):
    player = Player(rate)
    for place in (REST, (0.15, 0.0, -0.7), (0.15, 0.0, -0.5)):
        state = player.hold(place)
    assert not any(state.buttons.values())


def test_a_flick_survives_one_hidden_frame():
    hand, player = Hand().move((-0.15, 0, 0), 0.2).wait(0.3), Player()
    for k in range(27):
        player.show(hand(k / 30).position, state=Presence.COASTING if k == 15 else Presence.TRACKED)
    assert [button for _, button in presses(player.states)] == ["flick_left"]


def test_thresholds_are_physical():
    assert pressed(Hand().move((0.05, 0, 0), 0.15)) == []
    assert pressed(Hand().move((0.05, 0, 0), 0.15), flick_distance=0.03, flick_speed=0.4) == ["flick_right"]
    assert pressed(Hand().move((0, 0, 0.15), 0.2), push_speed=2) == []


def test_dwell_is_off_until_a_game_turns_it_on_and_ends_with_a_move():
    hand = Hand().wait(1).move((0.1, 0, 0), 0.6)
    assert presses(from_boxes(hand, 30)) == []
    states = from_boxes(hand, 30, Settings(dwell_time=0.8))
    assert presses(states) == [(pytest.approx(0.8, abs=0.04), "dwell")]
    assert states[-1][1].buttons["dwell"] == 2


@pytest.mark.footage
@pytest.mark.parametrize("clip", ["green-ball-sunlit.mp4", "fist-over-face-rot270.mp4"])
def test_handling_an_object_on_real_footage_presses_nothing(data, clip):
    assert presses(real_clip(data, clip)) == []
