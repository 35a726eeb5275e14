"""Error analysis: what kind of mistake a system makes, and in what kind of sentence."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from typing import Literal, NamedTuple

from eventlang.diagnostics import Diagnostic
from eventlang.graph import Event
from eventlang.scoring.annotations import Anchor, Place
from eventlang.scoring.outline import Link, Outline

Shape = Literal["nested", "multi-event", "simple"]

KINDS = (
    "format",
    *(
        f"{part} {fault}"
        for part in ("trigger", "argument")
        for fault in ("under-prediction", "over-prediction", "wrong type")
    ),
)
COLUMNS = ("all", "nested", "multi-event")


class Mistake(NamedTuple):
    kind: str
    shape: Shape
    """What the gold holds in the sentence of the mistake."""
    unit: str
    """The document's id or the row's number."""
    gold: str
    predicted: str


class ErrorAnalysis:
    """Every mistake, in a table of `KINDS` by `COLUMNS`."""

    def __init__(self) -> None:
        self.mistakes: list[Mistake] = []
        self._faults: set[Diagnostic] = set()

    def cell(self, kind: str, column: str = "all") -> list[Mistake]:
        """The examples behind one cell."""
        return [
            mistake
            for mistake in self.mistakes
            if mistake.kind == kind and column in ("all", mistake.shape)
        ]

    def share(self, kind: str, column: str = "all") -> float:
        """A cell as a percentage of all mistakes."""
        return 100 * len(self.cell(kind, column)) / max(len(self.mistakes), 1)

    def to_dict(self) -> dict[str, object]:
        table = {
            kind: {
                column: {"count": len(self.cell(kind, column)), "share": self.share(kind, column)}
                for column in COLUMNS
            }
            for kind in KINDS
        }
        return {"table": table, "mistakes": [mistake._asdict() for mistake in self.mistakes]}

    def add(
        self,
        unit: str,
        gold: Outline,
        predicted: Outline,
        shape: Shape | Callable[[Place], Shape],
        text: str = "",
        fault: Diagnostic | None = None,
    ) -> None:
        """Record one unit's mistakes. The arguments of a wrong trigger are not counted again.

        `shape` is that of the whole unit, or gives that of the sentence at a place.
        """
        shape_at = shape if callable(shape) else lambda _: shape
        if fault and fault.code == "broken-prediction":
            # The sentences of a broken document share one fault.
            if fault not in self._faults:
                self._faults.add(fault)
                self.mistakes.append(Mistake("format", shape_at(""), unit, "", fault.message))
            return

        def mention(anchor: Anchor | None) -> str:
            return f"{_words(anchor[1], text)} ({anchor[0]})" if anchor else ""

        def link(part: Link | None) -> str:
            return f"{mention(part[1])} {part[0]} = {mention(part[2])}" if part else ""

        for kind, place, wanted, got in _differences(
            gold.triggers, predicted.triggers, lambda anchor: (anchor[1], None)
        ):
            self.mistakes.append(
                Mistake(f"trigger {kind}", shape_at(place), unit, mention(wanted), mention(got))
            )
        shared = gold.triggers & predicted.triggers
        for kind, place, expected, given in _differences(
            {part for part in gold.arguments if part[1] in shared},
            {part for part in predicted.arguments if part[1] in shared},
            lambda part: (part[1][1], (part[1][0], part[2][1])),
        ):
            self.mistakes.append(
                Mistake(f"argument {kind}", shape_at(place), unit, link(expected), link(given))
            )


def shape_of(events: Iterable[Event]) -> Shape:
    """Nested if an event takes another; failing that, multi-event if there are several."""
    distinct = set(events)
    if any(isinstance(node, Event) for event in distinct for _, node in event.arguments):
        return "nested"
    return "multi-event" if len(distinct) > 1 else "simple"


def _differences[Part: (Anchor, Link)](
    gold: Set[Part], predicted: Set[Part], locate: Callable[[Part], tuple[Place, Hashable]]
) -> Iterator[tuple[str, Place, Part | None, Part | None]]:
    """A missing and a spurious part at one location are a single mistake: the wrong type."""
    spurious: dict[tuple[Place, Hashable], list[Part]] = {}
    for part in sorted(predicted - gold, key=repr):
        spurious.setdefault(locate(part), []).append(part)
    for part in sorted(gold - predicted, key=repr):
        location = locate(part)
        if others := spurious.get(location):
            yield "wrong type", location[0], part, others.pop()
        else:
            yield "under-prediction", location[0], part, None
    for location, others in spurious.items():
        for part in others:
            yield "over-prediction", location[0], None, part


def _words(place: Place, text: str) -> str:
    if isinstance(place, str):
        return place
    words = " ".join(text[start:end] for start, end in place)
    return f"{words} @{place[0][0]}"
