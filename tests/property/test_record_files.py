"""Laws of the readers of rows, over arbitrary cells and arbitrary files."""

import csv
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eventlang
from eventlang import Argument, Entity, Event, EventGraph, EventlangError
from eventlang.corpus.formats.tables import write_table
from eventlang.records import open_rows, read_records
from eventlang.records.plain import PrettyWriter
from eventlang.records.rewrite import format_file

spans = st.text("ab κ😀,;\t\n\r\"'[]|=\\{", min_size=1, max_size=5)
entities = st.builds(Entity, spans, st.just("P"))
modifiers = st.sampled_from([(), (("Polarity", "Negative"),)])


def events_over(nodes):
    arguments = st.lists(st.builds(Argument, st.just("Theme"), nodes), max_size=2).map(tuple)
    return st.builds(Event, spans, st.just("E"), arguments, modifiers)


graphs = st.lists(events_over(entities | events_over(entities)), max_size=2).map(
    lambda events: EventGraph(tuple(events))
)
PIECES = ["[a | E]", "[b|P|Theme=a]", "[", "]", "|", "ND", "event", "text", '{"event": ', "}"]
junk = st.lists(st.sampled_from([*PIECES, *'\t,;"\n\n\r  \\\ufeffx']), max_size=25).map("".join)

ROW_PIECES = ["a", "ND", "[a | E]", "[a, b | E]", "event", "text", "{", *'\t,;" \n\r']
cells_like_rows = st.lists(st.sampled_from(ROW_PIECES), max_size=12).map("".join) | st.builds(
    str.join,
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.sampled_from(["a", "a\tND", "a,ND", "ND\ta", "ND,a", "a\t"]), max_size=4),
)
STRINGS = ["ND", "[a | E]", "[a, b | E]", '["a" | E][b | P | Theme = "a"]']
orders = st.sampled_from([1, -1])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rows")


@given(st.lists(graphs, max_size=4), st.booleans())
def test_written_text_reads_back(folder, written, pretty):
    writer = PrettyWriter()
    blocks = [writer.block(g) if pretty else eventlang.render(g) + "\n" for g in written]
    path = folder / "graphs.txt"
    path.write_bytes("".join(blocks).encode())
    assert [record.graph() for record in read_records(path)] == written


@given(
    st.lists(st.tuples(spans, graphs), max_size=3),
    st.sampled_from("\t,;"),
    st.sampled_from([1, -1]),
    st.booleans(),
)
def test_tables_read_as_the_csv_module_wrote_them(folder, written, delimiter, order, pretty):
    rows = [(text, eventlang.render(graph, pretty=pretty)) for text, graph in written]
    path = folder / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            row[::order] for row in [("text", "event"), *rows]
        )
    assert [(record.text, record.events) for record in read_records(path)] == rows
    assert format_file(path, check=True) == (0, 0)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(cells_like_rows, st.sampled_from(STRINGS)), max_size=3),
    st.sampled_from(["ours", "ours.tsv", "ours.csv"]),
    orders,
)
def test_our_tables_read_back_as_written(folder, rows, name, order):
    path = folder / name
    write_table(str(path), ("event_mention", "event")[::order], [row[::order] for row in rows])
    assert [(record.text, record.events) for record in read_records(path)] == rows
    with path.open(encoding="utf-8", newline="") as file:
        _, *others = csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t")
    assert [tuple(row[::order]) for row in others] == rows


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.text('a" ', max_size=3), st.sampled_from(STRINGS[:2])), max_size=5),
    st.sampled_from("\t,"),
    orders,
)
def test_unquoted_rows_are_never_merged_in_silence(folder, rows, delimiter, order):
    path = folder / "unquoted.csv"
    lines = [delimiter.join(row[::order]) + "\n" for row in [("text", "event"), *rows]]
    path.write_bytes("".join(lines).encode())
    for record in read_records(path):
        if record.source.count("\n") > 1:
            assert [each.code for each in record.diagnostics()] == ["bad-row"]


@given(graphs, st.booleans())
def test_a_place_in_a_json_string_is_exact(folder, graph, ensure_ascii):
    events = eventlang.render(graph).removeprefix("ND") + " [a | E][b | P | Theme = zzz]"
    line = json.dumps({"event": events}, ensure_ascii=ensure_ascii)
    path = folder / "rows.jsonl"
    path.write_bytes(line.encode())
    ((found,),) = [record.diagnostics() for record in read_records(path)]
    assert line[found.column - 1 :][: found.width] == "zzz"


@settings(max_examples=200)
@given(junk, st.sampled_from(["a.txt", "a.tsv", "a.csv", "a.jsonl"]))
def test_any_file_is_kept_whole_and_gives_only_diagnostics(folder, content, name):
    path = folder / name
    path.write_bytes(content.encode())
    with suppress(EventlangError):
        with open_rows(path) as (_, rows):
            assert "".join(source for _, source, _ in rows) == content
        for record in read_records(path):
            for found in record.diagnostics():
                assert found.column <= len(record.source_lines()[found.line - record.line]) + 1
        format_file(path, check=True)
