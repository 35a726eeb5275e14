"""Statistics and manifests as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from eventlang.corpus.dataset.stats import COUNTS, DISTRIBUTIONS, TYPES, Stats, summarize, total_of
from eventlang.reporting import printable

_BAR_WIDTH = 40
_MOST_BINS = 15
_MOST_COLUMNS = 5


def format_stats(stats: dict[str, Stats]) -> str:
    total = total_of(stats.values())
    columns = list(stats.items()) + ([("All", total)] if len(stats) > 1 else [])
    blocks = [
        _table(list(_summary_rows(columns[start : start + _MOST_COLUMNS], total)))
        for start in range(0, len(columns), _MOST_COLUMNS)
    ]
    if len(stats) > 1:
        blocks.append(_bars("Pairs by origin", [(n, s.counts["pairs"]) for n, s in stats.items()]))
    for name in ("nodes_per_event", "tokens_per_mention"):
        if counts := total.distributions[name]:
            blocks.append(_bars(_title(name), _bins(counts)))
    figures = total.to_dict()
    blocks += [_table([(_title(n), "Count"), *figures[n].items()]) for n in TYPES if figures[n]]
    return "\n\n".join(blocks)


def format_manifest(manifest: dict[str, Any]) -> str:
    datasets = manifest["datasets"].values()
    rows: list[Sequence[object]] = [("Rows", "BioT2E", "BioE2T")]
    rows.append(("offered", *(dataset["offered"] for dataset in datasets)))
    for reason in dict.fromkeys(reason for dataset in datasets for reason in dataset["dropped"]):
        counts = [dataset["dropped"].get(reason, 0) for dataset in datasets]
        if any(counts):
            rows.append((f"  dropped: {reason}", *counts))
    for side in manifest["datasets"]["biot2e"]["rows"]:
        rows.append((side, *(dataset["rows"][side] for dataset in datasets)))
    blocks = [_table(rows)]
    before = {**manifest["dropped"], **manifest["reader_warnings"]}
    if found := [(reason, count) for reason, count in before.items() if count]:
        blocks.append(_table([("Left out of the input", "Count"), *found]))
    return "\n\n".join(blocks)


def _summary_rows(columns: list[tuple[str, Stats]], total: Stats) -> Iterator[Sequence[object]]:
    yield "", *(label for label, _ in columns)
    for name in COUNTS:
        if total.counts[name] or name in ("pairs", "events"):
            yield _title(name), *(stats.counts[name] for _, stats in columns)
    for name in TYPES:
        yield _title(name), *(len(stats.types[name]) for _, stats in columns)
    for name in DISTRIBUTIONS:
        summaries = [summarize(stats.distributions[name]) for _, stats in columns]
        for measure in ("min", "mean", "max"):
            yield f"{_title(name)}, {measure}", *(summary[measure] for summary in summaries)


def _bins(counts: Counter[int]) -> list[tuple[str, int]]:
    """Bins of one width, and a last one for the long tail."""
    seen = 0
    for usual_most in sorted(counts):
        seen += counts[usual_most]
        if seen >= 0.99 * counts.total():
            break
    width = 1
    while width * _MOST_BINS <= usual_most:
        width *= 2 if str(width)[0] == "5" else 5
    binned: Counter[int] = Counter()
    tail = usual_most // width + 1
    for value, count in counts.items():
        binned[min(value // width, tail)] += count
    bins = [
        (str(i) if width == 1 else f"{i * width}-{(i + 1) * width - 1}", binned[i])
        for i in range(min(binned), tail)
    ]
    return bins + ([(f"{tail * width}+", binned[tail])] if binned[tail] else [])


def _bars(title: str, bins: list[tuple[str, int]]) -> str:
    most = max(1, *(count for _, count in bins))
    lines = _table([(f"  {label}", count) for label, count in bins]).split("\n")
    bars = ("#" * -(-_BAR_WIDTH * count // most) for _, count in bins)
    return "\n".join([title, *(f"{a}  {b}".rstrip() for a, b in zip(lines, bars, strict=True))])


def _table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)])
        for row in cells
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else printable(str(value))


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()
