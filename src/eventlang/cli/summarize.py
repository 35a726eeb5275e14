"""`eventlang summarize`."""

from typing import Any

import click

from eventlang.cli.common import note
from eventlang.cli.progress import counting, working
from eventlang.cli.writing import (
    report_faults,
    write_json,
    write_line,
    writing_options,
)
from eventlang.corpus import Document
from eventlang.corpus.formats.detection import files_read
from eventlang.diagnostics import InputError
from eventlang.files import atomic_write, refuse_overwrite
from eventlang.reporting import plural
from eventlang.run.summarizer import Summarizer, Summary, read_texts
from eventlang.run.writing import DEFAULT_BEAMS

_TEXTS_AT_ONCE = 1024


@click.command("summarize")
@writing_options
def command(
    model: str,
    source: str,
    out: str,
    source_format: str | None,
    as_json: bool,
    skip_invalid: bool,
    beams: int | None,
    **options: Any,
) -> None:
    """Write a line for each text of INPUT, with the model in the folder MODEL.

    INPUT is a file, a folder or -: documents in any format, or a table with a column `text`.
    Needs the model extra.

    \b
    Example:
      eventlang summarize my-model abstracts/ --out titles.txt
    """
    refuse_overwrite(out, files_read(source, source_format))
    items = list(read_texts(source, source_format))
    documents = [item if isinstance(item, Document) else Document("", "") for item in items]
    errors = [item for item in items if isinstance(item, InputError)]
    report_faults((problem for error in errors for problem in error.diagnostics), skip_invalid)

    summaries: list[Summary] = []
    with atomic_write(out) as stream:
        with working("loading the model"):
            summarizer = Summarizer.load(model, beams=beams or DEFAULT_BEAMS, **options)
        with counting("summarizing", "texts", len(documents), at_once=True) as advance:
            for start in range(0, len(documents), _TEXTS_AT_ONCE):
                summaries += summarizer.summarize(
                    documents[start : start + _TEXTS_AT_ONCE], advance
                )
        for document, summary in zip(documents, summaries, strict=True):
            if as_json:
                write_json(stream, document=document.id or None, **summary._asdict())
            else:
                write_line(stream, summary.text)
    counts = {
        "too long, so only the start was read": sum(not each.read_whole for each in summaries),
        "cut short": sum(each.cut_short for each in summaries),
        "skipped": len(errors),
    }
    remarks = [f"{count:,} {what}" for what, count in counts.items() if count]
    note("; ".join([f"{plural(len(items) - len(errors), 'text')} summarized", *remarks]))
