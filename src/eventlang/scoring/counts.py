"""The four counts behind every score, and tables of them by type."""

from collections import Counter
from typing import NamedTuple


class Counts(NamedTuple):
    """One answer can match several gold events, so each side has its own count of matches."""

    gold: int = 0
    gold_matched: int = 0
    predicted: int = 0
    predicted_matched: int = 0

    @property
    def precision(self) -> float:
        return self._percent(self.predicted_matched, self.predicted)

    @property
    def recall(self) -> float:
        return self._percent(self.gold_matched, self.gold)

    @property
    def f1(self) -> float:
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if precision + recall else 0.0

    def _percent(self, part: int, whole: int) -> float:
        if whole:
            return 100 * part / whole
        # As in the organisers' CG scorer, finding nothing where there is nothing is right.
        return 0.0 if self.gold or self.predicted else 100.0

    def plus(self, other: Counts) -> Counts:
        return Counts(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def to_dict(self) -> dict[str, float]:
        return {**self._asdict(), "precision": self.precision, "recall": self.recall, "f1": self.f1}


class Average(NamedTuple):
    precision: float
    recall: float
    f1: float


class Outcome(NamedTuple):
    """The type of each item that one document or row adds to each of the four counts."""

    gold: list[str]
    gold_matched: list[str]
    predicted: list[str]
    predicted_matched: list[str]

    def counts(self) -> Counts:
        return Counts(*map(len, self))


class Table:
    """Counts by type, with their micro and macro averages."""

    def __init__(self) -> None:
        self._columns: list[Counter[str]] = [Counter() for _ in Counts._fields]

    def add(self, outcome: Outcome) -> None:
        for column, types in zip(self._columns, outcome, strict=True):
            column.update(types)

    @property
    def by_type(self) -> dict[str, Counts]:
        """A row for each type that either side uses, in alphabetical order."""
        types = sorted(set().union(*self._columns))
        return {name: Counts(*(column[name] for column in self._columns)) for name in types}

    @property
    def total(self) -> Counts:
        """The micro average: every item weighs the same."""
        return Counts(*(column.total() for column in self._columns))

    @property
    def macro(self) -> Average:
        """The mean over the rows of `by_type`: every type weighs the same."""
        rows = list(self.by_type.values()) or [Counts()]
        return Average(
            *(sum(getattr(row, name) for row in rows) / len(rows) for name in Average._fields)
        )

    def to_dict(self) -> dict[str, object]:
        return {
            "total": self.total.to_dict(),
            "macro": self.macro._asdict(),
            "by_type": {name: row.to_dict() for name, row in self.by_type.items()},
        }
