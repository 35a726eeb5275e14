"""Corpora as sentences to learn from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from eventlang.corpus.articles import article_id
from eventlang.corpus.document import ROW, Document
from eventlang.corpus.grounding import ground
from eventlang.corpus.sentences import (
    in_reading_order,
    mentioning_sentences,
    sentence_spans,
    split_document,
)
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import StrPath, display_name
from eventlang.graph import Entity, Event, EventGraph
from eventlang.training.pairs import Pair, read_pairs

# Causes under which more than one module counts what it leaves out.
NO_TEXT = "rows with no text"
UNTEACHABLE = "events with a split or absent mention, or outside the schema"


class Example(NamedTuple):
    text: str
    graph: EventGraph
    """With offsets into `text`, except for mentions that it does not hold."""
    entities: tuple[Entity, ...]
    given: tuple[Entity, ...]
    article: str
    schema: str = ""
    """The name of the schema that it is learnt under."""
    task: str = "extract"
    source: str = ""
    """What `text` is the summary of."""


def examples_of(documents: Iterable[Document], left_out: Counter[str]) -> Iterator[Example]:
    for document in documents:
        article = article_id(document)
        if not document.text.strip():
            left_out[NO_TEXT] += 1
        elif all(mention.offsets for mention in document.mentions):
            kept = 0
            for sentence in split_document(document):
                kept += len(sentence.graph.all_events())
                yield Example(
                    sentence.text, sentence.graph, sentence.entities, sentence.given, article
                )
            left_out["events that cross sentences"] += len(document.graph.all_events()) - kept
        else:
            graph = ground(document.graph, document.text).graph
            placed = tuple(entity for entity in graph.entities() if entity.offsets)
            yield Example(document.text, graph, placed, (), article)


def verbalizations_of(documents: Iterable[Document], left_out: Counter[str]) -> Iterator[Example]:
    """Each event with the sentences that mention it, as in BioE2T; a row stays as it is.

    A text with several outermost events is also taught from all of them together.
    """
    by_text: dict[tuple[str, str], list[Event]] = defaultdict(list)
    examples: dict[tuple[str, EventGraph], Example] = {}

    def add(article: str, text: str, events: Iterable[Event]) -> None:
        graph = EventGraph(EventGraph(events).without_offsets().roots())
        examples.setdefault((text, graph), Example(text, graph, (), (), article, task="verbalize"))
        by_text[article, text] += graph.events

    for document in documents:
        article, graph = article_id(document), document.graph
        if not document.text.strip():
            left_out[NO_TEXT] += 1
        elif ROW in document.metadata or not all(each.offsets for each in document.mentions):
            if graph.events:
                add(article, " ".join(document.text.split()), graph.events)
        else:
            spans = sentence_spans(document.text)
            mentioning, roots = mentioning_sentences(graph, spans), set(graph.roots())
            for event in in_reading_order(graph.events):
                if mentioning[event] and (event.arguments or event in roots):
                    parts = [document.text[slice(*spans[at])] for at in sorted(mentioning[event])]
                    add(article, " ".join(" ".join(parts).split()), [event])
    for (article, text), events in by_text.items():
        add(article, text, tuple(events))
    yield from examples.values()


def summaries_of(
    path: StrPath, skip: Callable[[InputError], None], left_out: Counter[str]
) -> Iterator[Example]:
    for pair in read_pairs(path):
        if not isinstance(pair, Pair):
            skip(pair)
        elif pair.source and pair.target:
            article = article_id(Document(pair.id, ""))
            yield Example(pair.target, EventGraph(), (), (), article, "", "summarize", pair.source)
        else:
            left_out["pairs with an empty side"] += 1


def with_events(examples: Iterable[Example], path: StrPath) -> list[Example]:
    listed = list(examples)
    if not any(example.graph.events for example in listed):
        raise EventlangError(f"{display_name(path)} has no text with events to learn from")
    return listed
