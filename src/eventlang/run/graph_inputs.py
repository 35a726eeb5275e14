"""The graphs to put into words: one for each row, and one for each outermost event of a corpus."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eventlang.corpus import read_documents
from eventlang.corpus.sentences import in_reading_order
from eventlang.diagnostics import Diagnostic, InputError
from eventlang.graph import EventGraph
from eventlang.records import Record, read_records
from eventlang.records.record import graph_of
from eventlang.run.inputs import Input
from eventlang.schema import Schema

_STRING = "<string>"


class PlacedGraph(NamedTuple):
    graph: EventGraph | None
    """None where the input is faulty."""
    path: str | None
    line: int = 0
    document: str | None = None
    problems: tuple[Diagnostic, ...] = ()


def read_graphs(
    inputs: Iterable[Input], column: str | None = None, schema: Schema | None = None
) -> Iterator[PlacedGraph]:
    """The graphs of what `find_inputs` found, checked against `schema` if there is one."""
    for source in inputs:
        if source.is_rows:
            for record in read_records(source.path, source.format, column=column, schema=schema):
                yield _record_graph(record, schema)
        else:
            yield from _corpus_graphs(source.path, source.format, schema)


def string_graph(string: str, schema: Schema | None) -> PlacedGraph:
    try:
        graph = graph_of(string, schema)
        faults = schema_faults(graph, schema)
    except InputError as error:
        graph, faults = None, error.diagnostics
    placed = tuple(fault._replace(path=_STRING) for fault in faults)
    return PlacedGraph(None if placed else graph, _STRING, 1, problems=placed)


def _record_graph(record: Record, schema: Schema | None) -> PlacedGraph:
    try:
        return PlacedGraph(record.graph(schema), record.path, record.line)
    except InputError as error:
        return PlacedGraph(None, record.path, record.line, problems=tuple(error.diagnostics))


def schema_faults(graph: EventGraph, schema: Schema | None) -> list[Diagnostic]:
    return [fault for fault in schema.check(graph) if fault.severity == "error"] if schema else []


def _corpus_graphs(path: str, format: str | None, schema: Schema | None) -> list[PlacedGraph]:
    graphs: list[PlacedGraph] = []

    def failed(error: InputError) -> None:
        graphs.append(PlacedGraph(None, path, problems=tuple(error.diagnostics)))

    for document in read_documents(path, format, failed):
        places = {document.event_nodes[event.id]: event for event in document.events}
        for event in in_reading_order(document.graph.roots()):
            graph, place = EventGraph([event]), places[event]
            file, line = document.file_of(place), place.line
            faults = tuple(f._replace(path=file, line=line) for f in schema_faults(graph, schema))
            graphs.append(PlacedGraph(None if faults else graph, file, line, document.id, faults))
    return graphs
