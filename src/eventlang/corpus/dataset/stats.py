"""Table 2 and Figure 3 of Frisoni et al. (2022), for any corpus or dataset file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from eventlang.corpus import detect_format, read_documents
from eventlang.corpus.dataset.sources import Paths, find_sources, labels
from eventlang.corpus.document import Document
from eventlang.corpus.sentences import mentioning_sentences, sentence_range, sentence_spans
from eventlang.diagnostics import EventlangError, InputError
from eventlang.extras import require_extra
from eventlang.graph import Event, EventGraph
from eventlang.records import Record, read_records
from eventlang.schema import Schema, base_role

FORMAT = "eventlang-stats"
FORMAT_VERSION = 1
COUNTS = ("documents", "pairs", "sentences", "events", "entities", "skipped")
TYPES = ("event_types", "entity_types", "role_types", "modifier_types")
DISTRIBUTIONS = (
    "nodes_per_event",
    "modifiers_per_event",
    "sentences_per_mention",
    "tokens_per_mention",
    "events_per_sentence",
)

_ROW_FORMATS = ("tsv", "brackets", "graphs")
_WORD_OR_MARK = re.compile(r"\w+|\S")

TokenCounter = Callable[[str], int]


def count_words(text: str) -> int:
    """Words and punctuation marks."""
    return len(_WORD_OR_MARK.findall(text))


def load_token_counter(model: str) -> TokenCounter:
    """Count in a Hugging Face model's vocabulary, as the paper does in T5's."""
    require_extra("model", "transformers")
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise EventlangError(f"cannot load a tokenizer from {model}: {error}") from error
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False, verbose=False))


@dataclass
class Stats:
    counts: Counter[str] = field(default_factory=Counter)
    types: dict[str, Counter[str]] = field(default_factory=lambda: {k: Counter() for k in TYPES})
    distributions: dict[str, Counter[int]] = field(
        default_factory=lambda: {name: Counter() for name in DISTRIBUTIONS}
    )

    def add_document(self, document: Document, count_tokens: TokenCounter = count_words) -> None:
        """Every annotation counts, duplicates too. A pair is a sentence with its events."""
        spans = sentence_spans(document.text)
        tokens = [count_tokens(document.text[start:end]) for start, end in spans]
        events = list(document.event_nodes.values())
        self.counts.update(documents=1, pairs=len(spans), sentences=len(spans))
        self._add_annotations(events, [entity.type for entity in document.entities])
        mentioning = mentioning_sentences(document.graph, spans)
        per_sentence = [0] * len(spans)
        for event in events:
            if indexes := mentioning[event]:
                per_sentence[sentence_range(spans, event.offsets[0])[0]] += 1
                self._add_mention([tokens[index] for index in indexes])
        self.distributions["events_per_sentence"].update(per_sentence)

    def add_row(
        self, graph: EventGraph, sentences: list[str], count_tokens: TokenCounter = count_words
    ) -> None:
        """The row's events are those at its top level, and its text is one mention."""
        self.counts.update(pairs=1, sentences=len(sentences))
        self._add_annotations(graph.events, [entity.type for entity in graph.entities()])
        listed = set(graph.events)
        self._add_types([event for event in graph.all_events() if event not in listed])
        if sentences:
            self._add_mention([count_tokens(sentence) for sentence in sentences])
        self.distributions["events_per_sentence"][len(graph.events)] += 1

    def add(self, other: Stats) -> None:
        self.counts.update(other.counts)
        for name in TYPES:
            self.types[name].update(other.types[name])
        for name in DISTRIBUTIONS:
            self.distributions[name].update(other.distributions[name])

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: self.counts[name] for name in COUNTS},
            **{
                name: dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
                for name, counts in self.types.items()
            },
            **{name: summarize(counts) for name, counts in self.distributions.items()},
        }

    def _add_annotations(self, events: Iterable[Event], entity_types: list[str]) -> None:
        events = list(events)
        self.counts.update(events=len(events), entities=len(entity_types))
        self.types["entity_types"].update(entity_types)
        self._add_types(events)
        for event in events:
            self.distributions["nodes_per_event"][len(list(EventGraph((event,)).nodes()))] += 1
            self.distributions["modifiers_per_event"][len(event.modifiers)] += 1

    def _add_types(self, events: list[Event]) -> None:
        self.types["event_types"].update([event.type for event in events])
        self.types["role_types"].update([base_role(r) for e in events for r, _ in e.arguments])
        self.types["modifier_types"].update([name for e in events for name, _ in e.modifiers])

    def _add_mention(self, tokens_by_sentence: list[int]) -> None:
        self.distributions["sentences_per_mention"][len(tokens_by_sentence)] += 1
        self.distributions["tokens_per_mention"][sum(tokens_by_sentence)] += 1


def summarize(counts: Counter[int]) -> dict[str, Any]:
    total = sum(value * count for value, count in counts.items())
    return {
        "min": min(counts, default=None),
        "mean": round(total / counts.total(), 4) if counts else None,
        "max": max(counts, default=None),
        "histogram": {str(value): counts[value] for value in sorted(counts)},
    }


def collect_stats(
    paths: Paths,
    *,
    format: str | None = None,
    schema: Schema | None = None,
    count_tokens: TokenCounter = count_words,
    on_error: Callable[[InputError], None] | None = None,
) -> dict[str, Stats]:
    """The figures of each file, folder or official part under the paths, by name.

    Faulty input raises InputError, unless `on_error` takes it; then it counts as skipped.
    """
    sources = find_sources(paths)
    found = {}
    for label, source in zip(labels(sources), sources, strict=True):
        stats = found[label] = Stats()

        def skip(error: InputError, stats: Stats = stats) -> None:
            if on_error is None:
                raise error
            stats.counts["skipped"] += 1
            on_error(error)

        is_stdin = str(source.path) == "-"
        kind = format or ("brackets" if is_stdin else detect_format(source.path))
        if kind in _ROW_FORMATS and not source.path.is_dir():
            for record in read_records(source.path, schema=schema):
                try:
                    stats.add_row(record.graph(schema), _sentences(record), count_tokens)
                except InputError as error:
                    skip(error)
        else:
            for document in read_documents(source.path, format, skip, schema=schema):
                stats.add_document(document, count_tokens)
    return found


def total_of(stats: Iterable[Stats]) -> Stats:
    total = Stats()
    for each in stats:
        total.add(each)
    return total


def stats_to_dict(stats: dict[str, Stats]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "total": total_of(stats.values()).to_dict(),
        "sources": {name: each.to_dict() for name, each in stats.items()},
    }


def _sentences(record: Record) -> list[str]:
    if len(listed := record.sentences) != 1:
        return listed
    return [listed[0][start:end] for start, end in sentence_spans(listed[0])]
