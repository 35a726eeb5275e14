"""Match events by their text, row by row, as Frisoni et al. (2022) do for bracket strings."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from eventlang.diagnostics import Diagnostic, EventlangError, InputError
from eventlang.graph import Event, EventGraph, Node
from eventlang.schema import Schema
from eventlang.scoring.annotations import split_role
from eventlang.scoring.counts import Outcome
from eventlang.scoring.errors import shape_of
from eventlang.scoring.outline import outline_events
from eventlang.scoring.result import Score

Key = tuple[str, Hashable]
"""An event's type, and the rest of what has to be equal for a match."""


class Row(NamedTuple):
    """The gold and predicted events of one sentence or line."""

    unit: str
    gold: Sequence[Event]
    predicted: Sequence[Event]
    fault: Diagnostic | None = None
    """Why the prediction could not be read."""
    text: str | None = None


class RowMatch(NamedTuple):
    """The key of each event of a row, in order. Events with one key count once."""

    gold: list[Key]
    predicted: list[Key]
    right: set[Key]
    faults: list[Diagnostic]
    """Why answers break the schema."""


def score_graphs(
    gold_graphs: Iterable[EventGraph | str],
    predicted_graphs: Iterable[EventGraph | str | None],
    *,
    schema: Schema | None = None,
    errors: bool = False,
) -> Score:
    """Score graphs or bracket strings without offsets, row by row.

    A prediction that is None or does not parse counts as empty and is listed in `problems`.
    """
    gold, predicted = list_of(gold_graphs), list_of(predicted_graphs)
    require_equal_length(len(gold), len(predicted))
    rows = []
    for number, (wanted, got) in enumerate(zip(gold, predicted, strict=True), 1):
        events = _events(wanted, schema, number)
        try:
            rows.append(Row(str(number), events, _events(got, schema, number)))
        except InputError as error:
            rows.append(Row(str(number), events, (), broken_prediction(error)))
    return score_rows(rows, "row", schema, errors)


def list_of[Item](items: Iterable[Item]) -> list[Item]:
    """Refuses a lone string, which would be scored letter by letter."""
    if isinstance(items, str | EventGraph):
        raise TypeError(
            f"expected a list with an item for each row, not one {type(items).__name__}"
        )
    return list(items)


def require_equal_length(gold: int, predicted: int) -> None:
    if gold != predicted:
        raise EventlangError(
            f"the gold has {gold} rows and the prediction has {predicted}; they must be equal"
        )


def without_surplus_blanks[Item](
    rows: Sequence[Item], length: int, is_blank: Callable[[Item], bool]
) -> Sequence[Item]:
    """A blank line is a row, unless it is among those that end a file past the other's length."""
    return rows[:length] if length and all(map(is_blank, rows[length:])) else rows


def broken_prediction(error: InputError) -> Diagnostic:
    """The first fault of a prediction, with what it means for the score."""
    first = next((d for d in error.diagnostics if d.severity == "error"), error.diagnostics[0])
    message = f"counted as empty: {first.code} {first.message}"
    return first._replace(code="broken-prediction", severity="error", message=message)


def _events(graph: EventGraph | str | None, schema: Schema | None, row: int) -> list[Event]:
    if graph is None:
        raise InputError([Diagnostic("missing", "error", "there is no graph", row)])
    if isinstance(graph, str):
        from eventlang.scoring.lenient import parse_leniently

        try:
            graph = parse_leniently(graph, schema)
        except InputError as error:
            raise type(error)(d._replace(line=row) for d in error.diagnostics) from None
    return graph.all_events()


def score_rows(rows: Iterable[Row], per: str, schema: Schema | None, errors: bool) -> Score:
    """Each row lists all of its events, nested ones too."""
    settings = {"matching": "offset-free", "per": per}
    if schema:
        settings["schema"] = schema.name or "custom"
    result = Score(settings, errors)
    label = "row " if per == "row" else ""
    for row in rows:
        wanted, got, right, faults = match_row(row, schema, label)
        result.problems += faults
        both = _types(right)
        outcome = Outcome(_types(wanted), both, _types(got), both)
        outlines = outline_events(row.gold), outline_events(row.predicted)
        result.add(row.unit, outcome, *outlines)
        if row.fault:
            result.problems.append(row.fault)
        if result.errors:
            result.errors.add(row.unit, *outlines, shape_of(row.gold), fault=row.fault)
    # The sentences of a document share its fault.
    result.problems = list(dict.fromkeys(result.problems))
    return result


def match_row(row: Row, schema: Schema | None, label: str = "") -> RowMatch:
    """`label` goes before the row's unit in a message."""
    keys = _Keys()
    wanted, got = list(map(keys.whole, row.gold)), list(map(keys.whole, row.predicted))
    right = set(wanted).intersection(got)
    faults = []
    if schema:
        for event, key in zip(row.predicted, got, strict=True):
            if fault := schema_fault(schema, event, f"{label}{row.unit}"):
                faults.append(fault)
                right.discard(key)
    return RowMatch(wanted, got, right, faults)


def _types(keys: Iterable[Key]) -> list[str]:
    return [kind for kind, _ in set(keys)]


def schema_fault(schema: Schema, event: Event, unit: str) -> Diagnostic | None:
    """Why a predicted event breaks the schema, if it does."""
    for found in schema.check_event(event):
        if found.severity == "error":
            message = f"an event of {unit} is counted as wrong: {found.message}"
            return Diagnostic("breaks-schema", "error", message)
    return None


class _Keys:
    """Equal keys for events that match. A shared node is visited once."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._nested: dict[Node, int] = {}

    def whole(self, event: Event) -> Key:
        arguments = [(split_role(role)[0], self._argument(node)) for role, node in event.arguments]
        return event.type, (event.text, *sorted(pair for pair in arguments if pair[0] != "Cue"))

    def _argument(self, node: Node) -> int:
        if (number := self._nested.get(node)) is None:
            themes = None
            if isinstance(node, Event):
                fillers = [of for role, of in node.arguments if split_role(role)[0] == "Theme"]
                themes = tuple(sorted(map(self._argument, fillers)))
            number = self._numbers.setdefault((node.type, node.text, themes), len(self._numbers))
            self._nested[node] = number
        return number
