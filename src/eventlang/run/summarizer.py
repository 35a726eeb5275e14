"""Summaries of texts, or whatever else a model has learnt from pairs of texts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Self

from eventlang.corpus import Document, read_documents
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import StrPath, display_name
from eventlang.records.record import NoEventsError
from eventlang.run.writing import DEFAULT_BEAMS, load_writer
from eventlang.training.pairs import Pair, holds_sources, read_pairs

if TYPE_CHECKING:
    from eventlang.model.writer import Writer


class Summary(NamedTuple):
    text: str
    read_whole: bool = True
    """False where the source was too long, and only its start was read."""
    cut_short: bool = False


class Summarizer:
    def __init__(self, writer: Writer) -> None:
        """`load` is the way to open a model folder."""
        self._writer = writer

    @classmethod
    def load(
        cls,
        folder: StrPath,
        *,
        beams: int = DEFAULT_BEAMS,
        device: str | None = None,
        precision: str = "auto",
        batch_size: int | None = None,
    ) -> Self:
        return cls(load_writer(folder, "summarize", beams, device, precision, batch_size))

    def summarize(
        self,
        texts: str | Document | Iterable[str | Document],
        progress: Callable[[int], object] = lambda _: None,
    ) -> list[Summary]:
        """A summary for each text, in order. A blank text gives an empty one."""
        items = [texts] if isinstance(texts, str | Document) else texts
        listed = [item.text if isinstance(item, Document) else item for item in items]
        distinct = [text for text in dict.fromkeys(listed) if text.strip()]
        progress(len(listed) - len(distinct))
        prompts = list(map(self._writer.wording.text_prompt, distinct))
        written = self._writer.write(prompts, False, progress)
        summaries = {
            text: Summary(beam[0].text, not prompt.is_cut, beam[0].cut_short)
            for text, prompt, beam in zip(distinct, prompts, written, strict=True)
        }
        return [summaries.get(text, Summary("")) for text in listed]


def read_texts(path: StrPath, format: str | None = None) -> Iterator[Document | InputError]:
    """The documents of a corpus, or the sources in a table. Faults keep their places."""
    if format in (None, "tsv", "csv", "jsonl") and holds_sources(path):
        for pair in read_pairs(path, needs_target=False):
            yield Document(pair.id, pair.source) if isinstance(pair, Pair) else pair
        return
    errors: list[InputError] = []
    try:
        for document in read_documents(path, format, errors.append):
            yield from errors
            errors.clear()
            yield document
    except NoEventsError:
        raise EventlangError(
            f"{display_name(path)} has no texts to summarize: name their column 'text'"
        ) from None
    yield from errors
