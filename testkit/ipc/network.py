"""A server and a paired client in two network namespaces, joined by a bad network. Linux only.

The namespaces are new and reach nothing else. Each has a TUN device, and a relay between the two delays, drops or
withholds IP packets, so TCP behaves as it would on poor Wi-Fi. The client's clock runs in a time namespace of its own.
"""

import json
import os
import random
import select
import struct
import subprocess
import sys
import threading
import time
from collections import deque

from arbridge import Client
from arbridge.ipc.credentials import lan_addresses, pairing_code
from testkit.ipc.peers import ROOT, server_process, wait_until

DELAY, LOSS = 0.02, 0.02
"""Each way."""
CURRENT = 0.1
"""A state younger than this is current."""
CLOCK_AHEAD = 100_000
SERVER, HEADSET = "10.77.0.1", "10.77.0.2"
_ISOLATED = ["unshare", "--map-root-user", "--net", "--kill-child"]
_OWN_CLOCK = ["--time", "--monotonic", str(CLOCK_AHEAD)]
_TUNSETIFF, _TUN_WITHOUT_HEADERS = 0x400454CA, 0x1001


def is_possible():
    probe = [*_ISOLATED, *_OWN_CLOCK, "sh", "-c", "ip tuntap add mode tun && nsenter --version"]
    try:
        return subprocess.run(probe, capture_output=True).returncode == 0
    except OSError:
        return False


def measure(partitions):
    """Cut the network for each of `partitions` seconds in turn, and report what the client saw."""
    command = [*_ISOLATED, sys.executable, "-m", __name__, "network", json.dumps(partitions)]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True, timeout=200).stdout)


class _Relay(threading.Thread):
    def __init__(self):
        super().__init__(daemon=True)
        self.cut = False
        near, far = self._tun(b"near"), self._tun(b"far")
        self._opposite = {near: far, far: near}

    @staticmethod
    def _tun(name):
        import fcntl

        device = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH22x", name, _TUN_WITHOUT_HEADERS))
        return device

    def run(self):
        chance, in_flight = random.Random(5), deque()
        while True:
            wait = max(in_flight[0][0] - time.perf_counter(), 0) if in_flight else None
            for device in select.select(list(self._opposite), [], [], wait)[0]:
                packet = os.read(device, 65536)
                if not self.cut and chance.random() >= LOSS:
                    in_flight.append((time.perf_counter() + DELAY, self._opposite[device], packet))
            while in_flight and in_flight[0][0] <= time.perf_counter():
                os.write(*in_flight.popleft()[1:])


def _ip(*commands, within=None):
    for command in commands:
        subprocess.run([*(["nsenter", "-n", "-t", within] if within else []), "ip", *command.split()], check=True)


def _network(partitions):
    relay, seen = _Relay(), []
    command = ["unshare", "--net", "--kill-child", *_OWN_CLOCK, sys.executable, "-m", "testkit.ipc.network", "headset"]
    with (
        server_process("--lan") as server,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as headset,
    ):
        try:
            pid = headset.stdout.readline().strip()
            _ip(f"link set far netns {pid}", f"address add {SERVER}/24 dev near", "link set near up")
            _ip(f"address add {HEADSET}/24 dev far", "link set far up", within=pid)
            relay.start()
            assert lan_addresses() == [SERVER]
            print(f"tcp://{SERVER}:{server.port}", pairing_code(), file=headset.stdin, flush=True)
            threading.Thread(target=lambda: seen.extend(map(json.loads, headset.stdout)), daemon=True).start()
            wait_until(lambda: len(seen) > 30)
            recoveries = [_partition(relay, seconds, seen) for seconds in partitions]
            states = seen[:]
        finally:
            headset.kill()
    return {
        "recoveries": recoveries,
        "age_errors": [abs(state["age"] - (state["now"] - state["captured"])) for state in states],
        "presses_made": (states[-1]["edges"] + 1) // 2 - (states[0]["edges"] + 1) // 2,
        "presses_seen": sum(state["presses"] for state in states),
        "pictures": sum(state["picture"] for state in states),
    }


def _partition(relay, seconds, seen):
    """The seconds from the network's return until the client holds a current state."""
    relay.cut = True
    time.sleep(seconds)
    relay.cut, returned = False, time.perf_counter()

    def current():
        return [state["now"] for state in seen if returned < state["now"] < state["captured"] + CURRENT]

    wait_until(lambda: len(current()) > 10)
    return current()[0] - returned


def _headset():
    print(os.getpid(), flush=True)
    endpoint, code = input().split()
    for state in Client(endpoint=endpoint, code=code, video=True):
        report = {
            "now": time.perf_counter() - CLOCK_AHEAD,
            "age": state.age,
            "captured": state.time,
            "edges": state.objects["ball"].buttons["push"],
            "presses": state.presses["ball"].get("push", 0),
            "picture": state.video is not None,
        }
        print(json.dumps(report), flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "headset":
        _headset()
    else:
        print(json.dumps(_network(json.loads(sys.argv[2]))))
