"""Scores as text for a terminal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from eventlang.reporting import plural, printable
from eventlang.scoring.counts import Counts
from eventlang.scoring.errors import COLUMNS, KINDS, ErrorAnalysis
from eventlang.scoring.result import Score

if TYPE_CHECKING:
    from eventlang.scoring.significance import Intervals, PairedTest
    from eventlang.scoring.text import TextScore

_HEADER = ("gold", "matched", "predicted", "matched", "precision", "recall", "F1")
_SCOPES = {
    "task1": "task 1, without sites, locations (--subtask 2) or modifiers (--subtask 3)",
    "task2": "task 2, without modifiers (--subtask 3)",
    "task3": "task 3, modifiers alone",
}


def format_table(rows: Sequence[Sequence[object]]) -> str:
    """Columns with the first aligned left and the others right. An empty row is a blank line."""
    cells = [
        [f"{cell:.2f}" if isinstance(cell, float) else printable(str(cell)) for cell in row]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*filter(None, cells), strict=True)]
    lines = []
    for row in cells:
        padded = [cell.rjust(width) for cell, width in zip(row, widths, strict=False)]
        lines.append("  ".join([row[0].ljust(widths[0]), *padded[1:]]).rstrip() if row else "")
    return "\n".join(lines)


def format_score(score: Score) -> str:
    """A row for each event type, the totals, the scores of the parts, and the signature."""
    rows: list[Sequence[object]] = [("", *_HEADER)]
    rows += [_row(name, counts) for name, counts in score.by_type.items()]
    rows += [_row("TOTAL", score.total), ("  macro", "", "", "", "", *score.macro), ()]
    for name in ("triggers", "entities", "arguments"):
        table = getattr(score, name)
        if table.by_type:
            rows += [_row(name, table.total), ("  macro", "", "", "", "", *table.macro)]
    return f"{format_table(rows).rstrip()}\n\n{describe(score)}\n{printable(score.signature)}"


def describe(score: Score) -> str:
    """What was scored and how, in words."""
    settings = score.settings
    if settings["matching"] == "offsets":
        how = "by offsets, " + (
            "with given entities" if settings["entities"] == "given" else "end to end"
        )
        return f"Scored {plural(len(score.units), 'document')} {how}.\n{_rules(settings)}"
    return f"Scored without offsets, by the text of the events in each {settings['per']}."


def _rules(settings: Mapping[str, str]) -> str:
    family, _, variant = settings["rules"].partition("-")
    scope = _SCOPES.get(variant, "all roles and modifiers")
    guess = ", chosen by the gold's types" if settings["task"] == "auto" else ""
    return f"{family.upper()} rules{guess}: {scope}."


def _row(name: str, counts: Counts) -> tuple[object, ...]:
    return (name, *counts, counts.precision, counts.recall, counts.f1)


def format_errors(errors: ErrorAnalysis, examples: int) -> str:
    """The table of mistakes, then up to `examples` of those behind each of its cells."""
    rows = [
        (kind, *(f"{len(errors.cell(kind, c))} ({errors.share(kind, c):.0f}%)" for c in COLUMNS))
        for kind in KINDS
    ]
    lines = [format_table([("mistakes", *COLUMNS), *rows])]
    for kind in KINDS:
        for shape in ("simple", *COLUMNS[1:]):
            if shown := errors.cell(kind, shape)[:examples]:
                lines += ["", f"{kind}, {shape}:"]
                for _, _, unit, gold, predicted in shown:
                    sides = {"gold": gold, "predicted": predicted}.items()
                    said = "; ".join(f"{side} {words}" for side, words in sides if words)
                    lines.append(printable(f"  {unit}: {said}"))
    return "\n".join(lines)


def format_intervals(intervals: Intervals) -> str:
    bounds = ", ".join(
        f"{name} {low:.2f} to {high:.2f}"
        for name, (low, high) in zip(_HEADER[4:], intervals[:3], strict=True)
    )
    return (
        f"{intervals.confidence:.0%} intervals: {bounds} "
        f"({intervals.samples} samples, seed {intervals.seed})"
    )


def format_paired_test(test: PairedTest) -> str:
    return (
        f"F1 {test.f1:.2f} against {test.other_f1:.2f}: difference {test.difference:+.2f}, "
        f"p = {test.p_value:.4f} ({test.samples} samples, seed {test.seed})"
    )


def format_text_score(score: TextScore) -> str:
    rows: list[Sequence[object]] = list(score.scores.items())
    if score.best_scores:
        rows = [("", "most likely", "best in beam")]
        rows += [(name, top, score.best_scores.get(name, "")) for name, top in score.scores.items()]
    summary = f"Scored the text of {plural(score.rows, 'row')}."
    return f"{format_table(rows)}\n\n{summary}\n{printable(score.signature)}"


def format_losses(counts: Mapping[str, int], meanings: Mapping[str, str], gold: int) -> str:
    """A round trip's losses by cause, each with its meaning."""
    causes = [cause for cause, count in counts.items() if count]
    if not causes:
        return "Nothing was lost."
    rows = [(cause, counts[cause], 100 * counts[cause] / gold) for cause in causes]
    header, *lines = format_table([("cause", "lost", "% of gold"), *rows]).split("\n")
    explained = [f"{line}  {meanings[cause]}" for line, cause in zip(lines, causes, strict=True)]
    return "\n".join([header, *explained])
