"""Reading references, generated sentences and their graphs for the text metrics."""

import os
from collections.abc import Iterable, Sequence

from eventlang.diagnostics import Diagnostic, EventlangError, InputError, ParseError
from eventlang.files import open_text, suffix
from eventlang.graph import EventGraph
from eventlang.records import Record, read_records
from eventlang.records.record import BrokenRecord
from eventlang.scoring.offset_free import without_surplus_blanks
from eventlang.scoring.text import BART_MODEL, BERT_MODEL, TextScore, score_text

StrPath = str | os.PathLike[str]

_TABLES = (".tsv", ".csv", ".jsonl", ".ndjson")


def score_text_files(
    references: StrPath,
    predictions: StrPath,
    *,
    graphs: StrPath | None = None,
    beam: int = 1,
    metrics: Iterable[str] = (),
    bert_model: str = BERT_MODEL,
    bart_model: str = BART_MODEL,
) -> TextScore:
    """Score files with a sentence on each line, or tables of events and their text.

    Each run of `beam` predictions is one row's candidates, the most likely first. A table of
    references gives the graphs too, unless `graphs` names another file.
    """
    if [references, predictions, graphs].count("-") > 1:
        raise EventlangError("only one of the files can come from stdin")
    if beam < 1:
        raise EventlangError(f"a beam has at least one candidate, not {beam}")
    gold, records = _read_sentences(references)
    got = _read_sentences(predictions)[0]
    gold = without_surplus_blanks(gold, len(got) // beam, _is_blank)
    got = without_surplus_blanks(got, len(gold) * beam, _is_blank)
    if beam > 1 and len(got) != beam * len(gold):
        raise EventlangError(
            f"{len(gold)} references with a beam of {beam} need {beam * len(gold)} predictions, "
            f"but there are {len(got)}"
        )
    if graphs is not None:
        records = list(read_records(graphs))
    if records is not None:
        records = without_surplus_blanks(records, len(gold), lambda row: _is_blank(row.source))
    problems: list[Diagnostic] = []
    result = score_text(
        gold,
        [got[start : start + beam] for start in range(0, len(got), beam)],
        graphs=None if records is None else [_graph(record, problems) for record in records],
        metrics=metrics,
        bert_model=bert_model,
        bart_model=bart_model,
    )
    if "coverage" in result.scores:
        result.problems += problems
    return result


def _is_blank(line: str) -> bool:
    return not line.strip()


def _read_sentences(path: StrPath) -> tuple[Sequence[str], Sequence[Record] | None]:
    if suffix(path) not in _TABLES:
        with open_text(path) as stream:
            return [line.rstrip("\r\n") for line in stream], None
    records = list(read_records(path))
    for record in records:
        if isinstance(record, BrokenRecord):
            raise InputError(record.diagnostics())
        if record.text is None:
            raise EventlangError(
                f"{record.path}:{record.line}: this row has no text to score beside its events; "
                "put sentences alone into a .txt file, one on each line"
            )
    return [record.text or "" for record in records], records


def _graph(record: Record, problems: list[Diagnostic]) -> EventGraph | None:
    try:
        return record.graph()
    except ParseError as error:
        first = error.diagnostics[0]
        problems.append(first._replace(message=f"left out of coverage: {first.message}"))
        return None
