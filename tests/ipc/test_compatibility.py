"""Protocol 1.0 and today's, each way round."""

import json
from dataclasses import replace

import pytest

from arbridge.home import home
from arbridge.ipc.codec import decode_state
from arbridge.ipc.commands import Recentre
from arbridge.ipc.protocol import unpack
from tests.ipc import client_1_0, reference

OLD = reference.FOLDER / "1.0"
STATES = sorted(path.stem for path in OLD.glob("state_*.msgpack"))


def expected(name):
    return json.loads((OLD / f"{name}.json").read_text("utf-8"))


@pytest.mark.parametrize("folder", [OLD, reference.FOLDER], ids=["1.0", "today"])
@pytest.mark.parametrize("name", STATES)
def test_a_1_0_client_finds_the_same_in_the_reference_states_of_either_version(folder, name):
    found = client_1_0.decode(unpack((folder / f"{name}.msgpack").read_bytes()))
    assert json.loads(json.dumps(found, default=bytes.hex)) == {key: expected(name)[key] for key in found}


@pytest.mark.parametrize("name", STATES)
def test_todays_client_reads_a_1_0_server(name):
    message = unpack((OLD / f"{name}.msgpack").read_bytes())
    if name == "state_future":  # Its made-up fields lie where 1.1 has real ones.
        message["records"] = unpack((OLD / "state_raw.msgpack").read_bytes())["records"]
    unknown = {"tilt": [0, 0], "size_guessed": False, "geometry": None}
    assert reference.describe(decode_state(message)) == [each | unknown for each in expected(name)["objects"]]


def test_a_1_0_client_reads_and_commands_todays_server(server, stack):
    server.snapshot = replace(reference.NEWS, objects=reference.OBJECTS | reference.NEWS.objects)
    client = client_1_0.Client(home(), server.port)
    stack.callback(client.socket.close)
    for _ in range(20):  # More than may go unacknowledged.
        sequence = server.step()
        state = client.state()
        assert state["sequence"] == sequence
    assert state["objects"][:3] == expected("state_zlib")["objects"]
    assert (state["objects"][3]["name"], state["objects"][3]["axes"]) == ("wand", "roll")
    assert state["lens"] == expected("state_zlib")["lens"]
    assert state["video"].keys() == {"width", "height", "ring", "slot"}
    client.send(type="command", id=4, command="recentre", name="ball")
    assert client.next("reply") == {"type": "reply", "id": 4, "ok": True, "result": {}}
    assert server.commands == [Recentre("ball")]
