"""Teaching again, and a store that changes under a running server."""

import threading
from dataclasses import replace

import pytest

from arbridge.errors import CommandError
from arbridge.ipc.commands import Teach
from arbridge.pipeline.store_watcher import StoreWatcher
from arbridge.store.objects import ObjectStore
from testkit import clips
from testkit.cli import call
from tests.pipeline.rig import rig, tracked
from tests.pipeline.test_command_handler import BALL, submit
from tests.store.conftest import ell as ell


def sizes(state):
    return {name: round(each.size, 6) for name, each in state.objects.items()}


def stored_sizes():
    return {name: stored.given_size for name, stored in ObjectStore().all().items()}


def test_teaching_what_is_tracked_renews_it_under_its_name_size_and_settings():
    with rig() as running:
        client = running.client
        client.teach("ball", box=BALL, size=0.067)
        client.configure("ball", stick_range=0.05)
        for way in ({"box": BALL}, {"point": (80, 90)}, {"ring": (80, 90, 30), "countdown": 0}):
            before = ObjectStore().get("ball").taught
            assert client.teach(**way) == {"name": "ball", "advice": []}
            assert sizes(client.receive(10)) == stored_sizes() == {"ball": 0.067}
            assert ObjectStore().get("ball").taught > before
        assert running.pipeline.objects["ball"].controller.settings.stick_range == 0.05
        assert client.teach(box=clips.ELL_BOX)["name"] == "object 1"


def test_two_commands_at_once_teach_one_object_which_a_name_then_renames():
    with rig() as running:
        replies = [submit(running, Teach(box=BALL, size=size)) for size in (0.05, None)]
        assert [reply.get(timeout=30)["result"]["name"] for reply in replies] == ["object 1"] * 2
        running.client.teach("ball", box=BALL)
        assert sizes(running.client.receive(10)) == stored_sizes() == {"ball": 0.05}


def test_a_renewal_keeps_trained_views_and_does_not_store_what_is_for_one_run(ell):
    ObjectStore().save(replace(ell, views=ell.views * 3))
    with rig(boxes={"given": BALL}) as running:
        running.until(tracked("ell"))
        assert [running.client.teach(box=box)["name"] for box in (BALL, clips.ELL_BOX)] == ["given", "ell"]
    assert {name: len(stored.views) for name, stored in ObjectStore().all().items()} == {"ell": 4}


@pytest.mark.parametrize("active", [True, False])
def test_teaching_a_name_again_keeps_the_size_that_was_given(ell, active):
    ObjectStore().save(ell)
    with rig(use=None if active else []) as running:
        running.client.teach("ell", box=BALL)
        assert sizes(running.client.receive(10)) == stored_sizes() == {"ell": 0.07}


@pytest.mark.parametrize("asked", [True, False], ids=["at activate", "by itself"])
def test_the_server_follows_size_rename_and_remove(ell, asked):
    ObjectStore().save(ell)
    with rig() as running:
        running.client.configure("ell", stick_range=0.05)
        for command, expected in [
            (["size", "ell", "9cm"], {"ell": 0.09}),
            (["rename", "ell", "angle"], {"angle": 0.09}),
            (["remove", "angle"], {}),
        ]:
            assert call("objects", *command).returncode == 0
            if asked:
                running.client.activate()
                assert sizes(running.client.receive(10)) == expected
            running.until(lambda state, expected=expected: sizes(state) == expected)
            assert all(each.controller.settings.stick_range == 0.05 for each in running.pipeline.objects.values())
        with pytest.raises(CommandError, match="'angle'"):
            running.client.activate(["angle"])


def test_teaching_just_after_a_rename_renews_under_the_new_name():
    with rig() as running:
        running.client.teach(box=BALL, size=0.05)
        call("objects", "rename", "object 1", "ball")
        assert running.client.teach(box=BALL)["name"] == "ball"
    assert stored_sizes() == {"ball": 0.05}


def test_two_servers_that_teach_at_once_store_both_objects_and_follow_each_other(monkeypatch):
    both_named, add = threading.Barrier(2), StoreWatcher.add
    monkeypatch.setattr(StoreWatcher, "add", lambda *arguments: (both_named.wait(60), add(*arguments))[1])
    with rig() as one, rig() as other:
        replies = submit(one, Teach(box=BALL, size=0.01)), submit(other, Teach(box=clips.ELL_BOX, size=0.02))
        ball, ell = (reply.get(timeout=60)["result"]["name"] for reply in replies)
        assert stored_sizes() == {ball: 0.01, ell: 0.02}
        assert (list(one.pipeline.objects), list(other.pipeline.objects)) == ([ball], [ell])
        other.client.activate()
        one.client.teach(box=BALL, size=0.03)
        other.until(lambda state: sizes(state) == {ball: 0.03, ell: 0.02} and tracked(ball)(state))


def test_views_learnt_in_play_are_stored_for_the_next_run_until_it_is_taught_again(ell):
    ObjectStore().save(ell)
    learnt = replace(ell.views[0], share=ell.views[0].share / 2, learnt=True)
    with rig() as running:
        running.until(tracked("ell"))
        memory = running.pipeline.objects["ell"].lesson.track.memory
        memory._learnt = [memory.entries[0]._replace(view=learnt)]
        running.until(lambda _: len(ObjectStore().get("ell").views) > 1)
    stored = ObjectStore().get("ell")
    assert (stored.taught, [view.learnt for view in stored.views[:2]]) == (ell.taught, [False, True])
    with rig() as running:
        assert running.pipeline.objects["ell"].lesson.views[1].share == learnt.share
        running.until(tracked("ell"))
        running.client.teach(box=clips.ELL_BOX)
        assert len(ObjectStore().get("ell").views) == 1
