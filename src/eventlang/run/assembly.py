"""From input documents to what the model may see, and from predictions to output documents."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from eventlang.corpus.document import Annotation, Document, Normalization
from eventlang.diagnostics import Diagnostic
from eventlang.graph import Event, EventGraph
from eventlang.run.shards import Shard
from eventlang.run.windows import Span, merge
from eventlang.schema import Schema
from eventlang.training.backend import Prediction


def without_gold(document: Document, given_entities: bool) -> Document:
    """A copy with no annotations but, on request, the given entities and their database links."""
    kept: list[Annotation] = []
    if given_entities:
        kept += document.given_entities
        ids = {entity.id for entity in kept}
        layered = any(annotation.layer == "a1" for annotation in document.annotations)
        kept += [
            link
            for link in document.annotations
            if isinstance(link, Normalization) and link.target in ids
            if link.layer == "a1" or not layered
        ]
    annotations = tuple(replace(annotation, layer="a1") for annotation in kept)
    metadata = dict(document.metadata)
    return Document(document.id, document.text, annotations, metadata, path=document.path)


def assemble(
    results: Iterable[tuple[Shard, list[Prediction]]], schema: Schema | None, threshold: float
) -> Iterator[Document]:
    """Each document, as soon as its last shard is in. `schema` checks the given entities."""
    draft = None
    for shard, predictions in results:
        remaining = iter(predictions)
        for part in shard.parts:
            draft = draft or _Draft(part.document, schema, threshold)
            for span in part.spans:
                draft.add(span, next(remaining))
            if part.last:
                document, draft = draft.finish(), None
                yield document


class _Draft:
    """A document's events so far. Predictions are held only while a later one may overlap them."""

    def __init__(self, source: Document, schema: Schema | None, threshold: float) -> None:
        self._source = source
        self._threshold = threshold
        self._windows: list[tuple[Span, Prediction]] = []
        self._events: dict[Event, float] = {}
        self._problems = list(_entity_problems(source, schema))

    def add(self, span: Span, prediction: Prediction) -> None:
        if self._windows and span[0] >= self._windows[-1][0][1]:
            self._settle()
        self._windows.append((span, prediction))
        self._problems += _passage_problems(self._source, span, prediction)

    def _settle(self) -> None:
        self._events |= merge(self._windows).reaching(self._threshold)
        self._windows = []

    def finish(self) -> Document:
        self._settle()
        source = self._source
        graph = EventGraph(tuple(self._events))
        found = Document.from_graph(source.id, source.text, graph, source.entities, self._events)
        annotations = found.annotations + source.normalizations
        return replace(source, annotations=annotations, diagnostics=tuple(self._problems))


def _passage_problems(source: Document, span: Span, prediction: Prediction) -> Iterator[Diagnostic]:
    place = f"document {source.id}, characters {span[0]} to {span[1]}"
    if prediction.cut_short:
        message = f"{place}: the model's output was cut short, so events may be missing"
        yield Diagnostic("cut-short", "warning", message)
    for problem in prediction.diagnostics:
        yield problem._replace(message=f"{place}: {problem.message}", line=0, column=0)


def _entity_problems(source: Document, schema: Schema | None) -> Iterator[Diagnostic]:
    if schema is None:
        return
    name = f"document {source.id}"
    if not source.entities and source.text.strip():
        yield Diagnostic("no-given-entities", "warning", f"{name} has no given entities")
    if unknown := sorted({entity.type for entity in source.entities} - schema.entities):
        yield Diagnostic(
            "unknown-entity-type",
            "warning",
            f"{name}: the model's schema lacks {', '.join(unknown)}, "
            "so those given entities take part in no event",
        )
    if unplaced := [entity.id for entity in source.entities if not entity.offsets]:
        yield Diagnostic(
            "entity-without-offsets",
            "warning",
            f"{name}: {', '.join(unplaced)} have no offsets, so they take part in no event",
        )
