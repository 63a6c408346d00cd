"""Use whatever the server tracks as a controller. Run `arbridge serve --demo`, then `python controller.py`."""

from contextlib import suppress

from arbridge import Client

with Client(masks=False, outlines=False) as client, suppress(KeyboardInterrupt):
    for state in client:
        for name, presses in state.presses.items():
            for button in presses:
                print(f"{name}: {button}!", flush=True)
        if state.sequence % 15 == 0:
            for name in state.objects:
                now = state.predict(name)
                position = " ".join(f"{metres:+.3f}" for metres in now.position)
                print(f"{name}: {now.state} at {position} m, stick {now.stick[0]:+.2f} {now.stick[1]:+.2f}", flush=True)
