"""What all figures share: the axes, the colours, and a legend in which users' text stays text."""

import textwrap
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from roccvx.errors import InputError

COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
"""Okabe and Ito's palette for colour-blind readers, less the yellow, which is faint on white."""

DASHES = (), (5, 1.5), (5, 1.2, 1, 1.2), (1, 1.2)
"""Their number is prime to that of the colours, so 28 curves differ, and four do in grey print."""

MARKERS = "osD^vPX"
INK, FAINT = "#222222", "#999999"
GREY_ZONE = "Grey zone: undecided"
SMALL = 8.5
"""The size, in points, of a legend."""

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
"""The properties of a text that the user wrote."""

SQUARE, WIDE = (4.6, 4.6), (5.6, 4.0)

_LABEL_WIDTH, _LABEL_LINES = 44, 3
_CURVE, _MARK, _KEY = "curve-", "mark-", "key-"


class Pen(NamedTuple):
    """How one curve, and all that belongs to it, is drawn."""

    colour: Any
    dashes: tuple[float, ...]
    label: str | None

    @classmethod
    def number(cls, index: int, label: object = None, colour: Any = None) -> "Pen":
        """The pen of the curve with this index."""
        colour = COLOURS[index % len(COLOURS)] if colour is None else colour
        return cls(colour, DASHES[index % len(DASHES)], None if label is None else str(label))

    def draw(self, ax: Axes, x: Any, y: Any, **style: Any) -> Line2D:
        """Draw a curve, and name it in the legend if it has a label."""
        style = {"color": self.colour, "dashes": self.dashes, "lw": 1.8, "zorder": 3} | style
        (line,) = ax.plot(x, y, gid=f"{_CURVE}{curves_on(ax)}", **style)
        line.set_label(printable(self.label or ""))
        return line


def canvas(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """The user's axes, or those of a new figure."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise InputError(f"ax is a {type(ax).__name__}; pass one Matplotlib Axes, or None")
    if not curves_on(ax):
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def curves_on(ax: Axes) -> int:
    """How many curves the axes hold already."""
    return len(_tagged(ax, _CURVE))


def key(artist: Artist, text: str) -> None:
    """Explain an artist in the legend, once however many curves have one like it."""
    _enter(artist, text, _KEY)


def band(ax: Axes, x: Any, low: Any, high: Any, pen: Pen, name: str) -> None:
    """Shade a confidence band."""
    key(ax.fill_between(x, low, high, facecolor=pen.colour, alpha=0.14, lw=0, zorder=0.5), name)


def mark(ax: Axes, x: float, y: float, text: str) -> None:
    """Mark a point. Its shape stands for `text`, on every curve of the axes."""
    shapes = {
        line.get_label(): line.get_marker() for line in ax.lines if line in _tagged(ax, _MARK)
    }
    shape = shapes.get(text, MARKERS[len(shapes) % len(MARKERS)])
    (dot,) = ax.plot(x, y, marker=shape, ls="", ms=6.5, mfc="white", mec=INK, mew=1.3, zorder=5)
    dot.set(clip_on=False, in_layout=False)
    _enter(dot, text, _MARK)


def legend(ax: Axes, place: Any) -> None:
    """List the curves, the marks, the keys, and whatever the user has labelled on the axes."""
    ours = [
        artist for tag in (_CURVE, _MARK, _KEY) for artist in _tagged(ax, tag) if artist.get_label()
    ]
    handles = ours + [artist for artist in ax.get_legend_handles_labels()[0] if artist not in ours]
    if not handles:
        return
    # The texts are set afterwards, as Matplotlib hides labels that start with an underscore.
    box = ax.legend(handles, [" "] * len(handles), loc=place, fontsize=SMALL, handlelength=3)
    box.set(in_layout=False, zorder=2.8)  # Over the guides, but never over a curve or a point.
    box.get_frame().set(linewidth=0, alpha=0.8)
    for text, handle in zip(box.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())
        if handle in ours:
            text.set(**AS_TEXT)


def move_legend_below(ax: Axes) -> Legend | None:
    """Put the legend under the label of the x axis."""
    if legend := ax.get_legend():
        under = offset_copy(ax.transAxes, ax.figure.figure, y=-32, units="points")
        legend.set_loc("upper left")
        legend.set_bbox_to_anchor((0, 0), under)
        legend.set_in_layout(True)
    return legend


def title(ax: Axes, label: object) -> None:
    """Name a panel that holds only one curve."""
    if label is not None:
        ax.set_title(printable(str(label)), size="medium", **AS_TEXT)


def _enter(artist: Artist, text: str, tag: str) -> None:
    assert isinstance(artist.axes, Axes)
    entries = _tagged(artist.axes, tag)
    if text not in (other.get_label() for other in entries):
        artist.set(label=text, gid=f"{tag}{len(entries)}")


def printable(label: str) -> str:
    """A label on a few lines, without the control characters that no SVG file may hold."""
    text = "".join(letter if letter.isprintable() else " " for letter in label)
    return textwrap.fill(text, _LABEL_WIDTH, max_lines=_LABEL_LINES, placeholder=" …")


def _tagged(ax: Axes, tag: str) -> list[Artist]:
    return [artist for artist in ax.get_children() if (artist.get_gid() or "").startswith(tag)]
