"""How often the ring takes what is held up, and how often what is not, on model-labelled cases from public clips."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain

from benchmarks.report import parser, publish, table
from testkit import offers

ROWS = {
    "face": "a face",
    "shirt": "a shirt",
    "room": "the room",
    "object": "an object held up",
    "hand": "a bare hand",
}


def main() -> None:
    cli = parser(__doc__, data=True)
    cli.add_argument("--tuned-on", action="store_true", help="the clips that the constants were chosen on instead")
    options = cli.parse_args()
    held_back, taken = not options.tuned_on, defaultdict(list)
    for case in chain(*(each(options.data, held_back=held_back) for each in (offers.not_offered, offers.offered))):
        for colour, shown in (("colour", case), ("grey", case.in_grey())):
            looks = shown.looks()
            taken[case.kind, colour].append(any(looks) if case.truth is None else looks[-1])
            print(case.clip, case.kind, colour, "".join("-#"[each] for each in looks))
    rows = [[words, _count(taken[kind, "colour"]), _count(taken[kind, "grey"])] for kind, words in ROWS.items()]
    publish("offers", table(["Taken as held up", "in colour", "in grey"], rows), write=options.write and held_back)


def _count(taken: list[bool]) -> str:
    return f"{sum(taken)} of {len(taken)}" if taken else "none tried"


if __name__ == "__main__":
    main()
