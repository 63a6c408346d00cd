import queue
import threading
from dataclasses import replace

import numpy as np
import pytest

from arbridge import Client
from arbridge.errors import CommandError
from arbridge.ipc.commands import Configure, Teach
from arbridge.ipc.server import Request
from arbridge.limits import MAX_OBJECTS
from arbridge.store.objects import ObjectStore
from arbridge.vision.boxes import overlap
from testkit import clips
from tests.pipeline.rig import rig, tracked
from tests.store.conftest import ell as ell

BALL = clips.ball_box()


def submit(running, command, *, local=True):
    """Send a command without waiting; its reply comes in the queue returned."""
    replies = queue.Queue()
    running.serving.handler.submit(Request(command, local, replies.put))
    return replies


@pytest.mark.parametrize("mirror", [False, True])
def test_each_way_of_teaching_takes_places_in_the_picture_that_clients_see(mirror):
    x = clips.WIDTH - 80 if mirror else 80
    box = x - 20, 70, 40, 40
    with rig(mirror=mirror) as running:
        for way in ({"box": box}, {"point": (x, 90)}, {"ring": (x, 90, 30), "countdown": 0}):
            assert running.client.teach("ball", **way)["name"] == "ball"
            state = running.client.receive(10)
            assert overlap(state.objects["ball"].box, box) > 0.75, way
            assert state.objects["ball"].mask.pixels.any()
            running.client.forget("ball")
            assert not running.client.receive(10).objects
        video = running.until(lambda state: state.video is not None).video
        assert video[90, x].tolist() == [245, 110, 20, 255]


def test_the_ring_waits_and_teaches_what_comes_into_it():
    with rig(lambda index: clips.picture(None)) as running:
        replies = submit(running, Teach(countdown=1.5))
        early = running.until(lambda state: state.teaching).teaching
        assert early.waiting
        running.camera.scene = lambda index: clips.picture(early.ring[:2])
        assert replies.get(timeout=30)["result"]["name"] == "object 1"
        state = running.until(tracked("object 1"))
        assert state.teaching is None
        assert overlap(state.objects["object 1"].box, (early.ring[0] - 20, early.ring[1] - 20, 40, 40)) > 0.7


def test_a_countdown_can_be_cancelled_and_is_not_doubled():
    with rig() as running:
        replies = submit(running, Teach(ring=(80, 90, 30), countdown=60))
        running.until(lambda state: state.teaching and not state.teaching.waiting)
        with pytest.raises(CommandError, match="already running"):
            running.client.teach(countdown=1)
        running.client.cancel()
        assert "cancelled" in replies.get(timeout=30)["error"]
        assert running.client.receive(10).teaching is None


def test_a_ring_that_nobody_waits_for_any_more_is_taken_away():
    with rig(lambda index: clips.picture(None)) as running:
        with pytest.raises(TimeoutError, match="nothing was held up"):
            running.client.teach(countdown=0, timeout=1)
        assert running.client.receive(10).teaching is None
        with Client(running.serving.server.port) as other:
            other.receive(10)
            with pytest.raises(TimeoutError):
                other.command("teach", countdown=0, timeout=0.5)
            running.until(lambda state: state.teaching)
        assert not running.until(lambda state: not state.teaching).objects


def test_states_flow_while_teaching_is_held_up_and_waiting_work_is_bounded(monkeypatch):
    with rig() as running:
        began, may_end, study = threading.Event(), threading.Event(), running.pipeline.study
        monkeypatch.setattr(running.pipeline, "study", lambda *a: (began.set(), may_end.wait(60)) and study(*a))
        try:
            replies = [submit(running, Teach("ball", box=BALL), local=False) for _ in range(2 * MAX_OBJECTS + 1)]
            assert began.wait(30)
            assert "wait for their replies" in replies[-1].get(timeout=30)["error"]
            first = running.client.receive(10).sequence
            assert not running.until(lambda state: state.sequence > first + 10).objects
        finally:
            may_end.set()
        assert replies[-2].get(timeout=60)["ok"]


def test_a_poor_choice_gets_advice():
    with rig() as running:
        assert running.client.teach("ball", box=BALL)["advice"] == []
        assert "ball" in " ".join(running.client.teach("twin", box=BALL)["advice"])
        assert running.client.teach("wall", box=(150, 30, 40, 40))["advice"]


def test_what_is_taught_by_hand_is_found_at_the_next_start_in_other_light():
    with rig(boxes={"given": clips.ELL_BOX}) as running:
        assert running.client.teach(box=BALL, size=0.067)["name"] == "object 1"
        assert list(ObjectStore().all()) == ["object 1"]
    with rig(lambda index: clips.picture((180, 60), light=0.6)) as running:
        ball = running.until(tracked("object 1")).objects["object 1"]
        assert overlap(ball.box, (160, 40, 40, 40)) > 0.6
        assert ball.size == pytest.approx(0.067)


def test_an_assumed_size_is_remembered_so_that_depth_means_the_same_tomorrow():
    with rig() as running:
        running.client.teach("ball", box=BALL)
        assert ObjectStore().get("ball").size == pytest.approx(running.client.receive(10).objects["ball"].size)
        assert running.client.receive(10).objects["ball"].size_guessed
    with rig() as running:
        assert running.client.receive(10).objects["ball"].size_guessed
        assert running.client.stored_objects()[0]["size_guessed"]
        running.client.configure(size=0.2)
        assert ObjectStore().get("ball").given_size == 0.2
        assert not running.client.receive(10).objects["ball"].size_guessed
        assert not running.client.stored_objects()[0]["size_guessed"]


def test_a_game_chooses_which_stored_objects_are_active(ell):
    for taught, name in enumerate(("mug", "object 1")):
        ObjectStore().save(replace(ell, name=name, taught=taught))
    with rig(boxes={"given": BALL}, use=["mug"]) as running:
        client = running.client
        assert {each["name"]: each["active"] for each in client.stored_objects()} == {"mug": True, "object 1": False}
        client.activate(["object 1"])
        assert set(client.receive(10).objects) == {"given", "object 1"}
        with pytest.raises(CommandError, match="'ghost'"):
            client.activate(["mug", "ghost"])
        client.activate([])
        assert set(client.receive(10).objects) == {"given"}
        assert client.teach(box=clips.ELL_BOX)["name"] == "object 2", "an inactive object keeps its name"
        client.activate()
        assert set(client.receive(10).objects) == {"given", "mug", "object 1", "object 2"}
        client.forget("mug")
        assert list(ObjectStore().all()) == ["object 1", "object 2"]


def test_objects_for_one_run_never_change_the_store(ell):
    def kept():
        """All but what play teaches: the stored mug is tracked until a paired client's takes its place."""
        return {
            name: (each.size, each.taught, [view.picture.tobytes() for view in each.views if not view.learnt])
            for name, each in ObjectStore().all().items()
        }

    for name in ("given", "mug", "prop"):
        ObjectStore().save(replace(ell, name=name))
    before = kept()
    with rig(boxes={"given": BALL}, shipped=[replace(ell, name="prop")]) as running:
        for command in (Configure("mug", size=1.0), Teach("mug", box=BALL), Teach(box=BALL)):
            assert submit(running, command, local=False).get(timeout=30)["ok"]
        for name in ("given", "mug", "prop"):
            running.client.configure(name, size=0.3)
            running.client.forget(name)
    assert kept() == before


def test_an_object_that_cannot_be_stored_is_still_tracked_and_says_so(home):
    home.mkdir()
    (home / "objects").write_text("in the way")
    with rig() as running:
        assert "forgotten when the server stops" in running.client.teach("ball", box=BALL)["advice"][-1]
        running.until(tracked("ball"))


def test_freeze_recentre_configure_and_align():
    with rig(boxes={"ball": BALL}, mirror=False) as running:
        client = running.client
        client.freeze()
        assert client.receive(10).frozen
        client.configure(stick_range=0.004, stick_dead_zone=0.002)
        running.camera.scene = lambda index: clips.picture((88, 90))
        running.until(
            lambda state: state.objects["ball"].stick[0] > 0.9 and abs(state.objects["ball"].velocity[0]) < 1e-3
        )
        client.recentre("ball")
        assert client.receive(10).objects["ball"].stick == (0, 0)
        points = np.array([(0, 0, -1), (0.3, 0, -1), (0, 0.3, -0.5), (0.2, 0.2, -0.8)])
        fit = client.align(np.stack((points, points + 2), axis=1).tolist())
        assert fit.translation == pytest.approx((2, 2, 2))
        assert not fit.unmirror


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        ("teach", {"box": (900, 0, 20, 20)}, "outside"),
        ("teach", {"point": (-1, 0)}, "outside"),
        ("teach", {"ring": (900, 0, 20), "countdown": 60}, "outside"),
        ("forget", {"name": "ghost"}, "'ghost'"),
        ("recentre", {"name": "ghost"}, "'ghost'"),
        ("configure", {"size": 2, "settings": {"warp": 9}}, "'warp'"),
        ("align", {"pairs": [[(n, 0, 0), (n, 0, 0)] for n in range(3)]}, "line"),
    ],
)
def test_a_command_that_fails_says_why_and_changes_nothing(command, arguments, cause):
    with rig(boxes={"ball": BALL}, sizes={"ball": 0.05}) as running:
        with pytest.raises(CommandError, match=cause):
            running.client.command(command, **arguments)
        objects = running.until(tracked("ball")).objects
        assert {name: each.size for name, each in objects.items()} == {"ball": pytest.approx(0.05)}


def test_an_unplugged_camera_is_a_loss_and_then_a_recovery():
    with rig(boxes={"ball": BALL}) as running:
        running.camera.plugged.clear()
        assert running.until(lambda state: state.source == "waiting").objects["ball"].state == "lost"
        with pytest.raises(CommandError, match="no picture"):
            running.client.teach(box=BALL)
        running.client.freeze()
        running.camera.plugged.set()
        assert running.until(tracked("ball")).source == "ok"
