from contextlib import ExitStack

import numpy as np
import pytest

from arbridge import Client
from testkit.ipc.peers import Peer
from testkit.scripted import ScriptedServer, make_object


@pytest.fixture
def stack(home):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    """Starts a server that has a ball and a picture, and has published nothing yet."""

    def start(*arguments, **options):
        server = stack.enter_context(ScriptedServer(*arguments, **options))
        server.objects["ball"] = make_object()
        server.picture = np.full((48, 65, 3), (10, 100, 200), np.uint8)
        return server

    return start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def connect(stack):
    return lambda server, **options: stack.enter_context(Client(server.port, **options))


@pytest.fixture
def dial(stack):
    def start(server, **options):
        peer = Peer(server.port, **options)
        stack.callback(peer.socket.close)
        return peer

    return start
