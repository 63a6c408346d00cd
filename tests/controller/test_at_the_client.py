import itertools
from time import perf_counter

import numpy as np

from arbridge import Client
from testkit.scripted import ScriptedServer
from tests.controller.motions import Player


def test_a_client_sees_no_lag_however_late_a_busy_server_sends():
    player = Player()
    state = [player.show((k / 30 - 0.4, 0.0, -1.0)) for k in range(13)][-1]  # passing x = 0 at 1 m/s
    errors = []
    with ScriptedServer() as server, Client(port=server.port) as client:
        client.recentre()  # returns once the client is connected
        server.objects["ball"] = state
        for delay in itertools.islice(itertools.cycle((0.005, 0.03, 0.06)), 30):
            captured = server.snapshot.time = perf_counter() - delay
            server.publish(server.snapshot)
            received = client.receive(timeout=30)
            earliest, x, latest = (
                perf_counter() - captured,
                received.predict("ball").position[0],
                perf_counter() - captured,
            )
            if latest < 0.1:  # past that, extrapolation stops on purpose
                errors.append(max(earliest - x, x - latest, 0))
    assert np.median(errors) < 0.005
