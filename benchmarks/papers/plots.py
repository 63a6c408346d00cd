"""The look that the experiments' plots share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.report import DOCS


@contextmanager
def panes(name: str, titles: Sequence[str], *, x: str, y: str) -> Iterator[Sequence[Axes]]:
    """A row of axes to draw on, saved as docs/images/papers-NAME.png with the first one's legend below."""
    figure = Figure(figsize=(10, 3), dpi=85, layout="constrained")
    row = figure.subplots(1, len(titles), sharey=True)
    for axes, title in zip(row, titles, strict=True):
        axes.set(title=title, xlabel=x)
        axes.spines[["top", "right"]].set_visible(False)
    row[0].set_ylabel(y)
    yield row
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    (DOCS / "images").mkdir(exist_ok=True)
    figure.savefig(DOCS / "images" / f"papers-{name}.png", metadata={"Software": None})
