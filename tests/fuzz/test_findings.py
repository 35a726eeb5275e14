"""What fuzzing and trying the limits found, and a check that the harness still runs."""

import io
import json
import sys
import tracemalloc

import pytest
from fuzz import harness

import eventlang
from eventlang import Document, EventlangError, Schema, SchemaError, limits
from eventlang.corpus import (
    Attribute,
    Equivalence,
    Mention,
    Relation,
    check_document,
    read_documents,
    write_documents,
)
from eventlang.corpus.formats import json_files, jsonl, passages, rows
from eventlang.corpus.sentences import split_document
from eventlang.records import read_records, reader
from eventlang.records.rewrite import format_file
from eventlang.syntax.lexer import lexer_for
from eventlang.syntax.source import Source

GROWS = "[grows | Growth]"


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        return harness.save(tmp_path / name, content.encode(errors="surrogateescape"))

    return save


def codes(path):
    return [(d.code, d.line) for record in read_records(path) for d in record.diagnostics()]


def sift(path, format=None):
    errors = []
    documents = list(read_documents(path, format, errors.append))
    return documents, [(d.code, d.line) for error in errors for d in error.diagnostics]


@pytest.mark.parametrize("name", harness.TARGETS)
def test_each_target_takes_its_seeds(name, tmp_path):
    seeds = harness.seeds(name, tmp_path)
    assert seeds
    for seed in seeds:
        harness.TARGETS[name](seed, tmp_path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("line", [1, 2, 3000])
def test_a_byte_that_is_not_utf8_has_a_line(save, line, end):
    path = save("a.txt", "\ufeff" + f"[κ | B]{end}" * (line - 1) + f"[caf\udce9 | B]{end}ND{end}")
    for read in (read_records, lambda path: read_documents(path, "brackets")):
        with pytest.raises(EventlangError, match=rf"a.txt:{line}: .* not UTF-8 .*0xe9 after .*caf"):
            list(read(path))


def test_a_fault_of_stdin_does_not_name_its_copy(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"text": "a"}\n\xff')))
    with pytest.raises(EventlangError, match=r"^<stdin>:2: "):
        list(read_documents("-", "jsonl"))


@pytest.mark.parametrize("name", ["a.toml", "annotation.conf"])
def test_a_schema_that_is_not_utf8_has_a_line(save, name):
    with pytest.raises(SchemaError, match=":2: bad-schema is not UTF-8"):
        Schema.load(save(name, "# a\n# caf\udce9\n"))


def test_an_empty_macro_alone_on_a_line(save):
    assert Schema.load(save("a.conf", "[entities]\n<none>=\n<none>\nCell\n")).entities == {"Cell"}


def test_a_conf_gives_only_schemas_that_toml_can_hold(save):
    conf = "[events]\nGrowth {}?:Growth\n[attributes]\nManner Arg:<EVENT>, Value:High|\n"
    assert Schema.load(save("a.conf", conf.format("Theme"))).modifiers == {"Manner": {"High"}}
    with pytest.raises(SchemaError, match=r":2:1: .*Manner is both a role"):
        Schema.load(save("a.conf", conf.format("Manner")))


@pytest.mark.parametrize("first", ["Results\tnone", "Gene expression\tno events", "Satz\tEreignis"])
def test_a_short_first_row_is_not_passed_over_as_a_header(save, first):
    assert codes(save("a.tsv", f"{first}\nIt grows.\t{GROWS}\n")) == [("bad-row", 1)]


@pytest.mark.parametrize("header", ["input\toutput", "Sentence\tgpt4", "0\t1", "src_text\tt5"])
def test_usual_headers_are_passed_over(save, header):
    records = read_records(save("a.tsv", f"{header}\nIt grows.\t{GROWS}\n"))
    assert [record.events for record in records] == [GROWS]


def test_a_short_first_row_may_have_no_events(save):
    records = read_records(save("a.tsv", f"Results\tND\nIt grows.\t{GROWS}\n"))
    assert [len(record.graph().events) for record in records] == [0, 1]


def test_most_rows_lack_the_column_of_events(save):
    path = save("a.csv", f"It is.,x\nSo it is.,y\nIt grows.,z,{GROWS}\n")
    assert codes(path) == [("bad-row", 1), ("bad-row", 2)]


def test_a_table_of_sentences_joined_and_padded(save, monkeypatch):
    monkeypatch.setattr(reader, "MAX_LINE", 200)
    path = save("a.tsv", f"id\ttext\na\tOne.\t\nid\ttext\nb\t{'x' * 300}\nc\tTwo.\n")
    documents, faults = sift(path)
    assert [(each.id, each.text) for each in documents] == [("a", "One."), ("c", "Two.")]
    assert faults == [("limit", 4)]


def test_a_warning_after_too_many_bad_escapes():
    found = eventlang.validate("[a" + "\\q" * (limits.MAX_ERRORS + 5) + " | B]", text="b")
    assert found[-1].code == "limit"


@pytest.mark.parametrize("piece", ["[", "a]"])
def test_a_flood_of_brackets_is_not_cut_to_its_end(piece):
    string = "[a | B]" + piece * (limits.MAX_BYTES // 8)
    assert len(lexer_for(frozenset()).cut(Source(string))[0]) < 5 * limits.MAX_ERRORS
    found = eventlang.validate(string)
    assert (len(found), found[-1].code) == (limits.MAX_ERRORS + 1, "limit")


def test_a_long_string_keeps_all_its_brackets():
    string = "[a | B]" + "[[b | B | Theme = a]]" * (2 * limits.MAX_ERRORS)
    assert len(eventlang.parse(string).events[0].arguments) == 2 * limits.MAX_ERRORS


def test_a_flood_of_warnings_is_cut_short_and_hides_no_error():
    *warnings, last, error = eventlang.validate("[a|B]" * (limits.MAX_ERRORS + 50) + "]")
    assert (len(warnings), error.code) == (limits.MAX_ERRORS, "syntax")
    assert (last.code, last.message[:14]) == ("missing-role", "only the first")


@pytest.mark.parametrize(
    ("name", "format"), [("a.jsonl", "jsonl"), ("a", "jsonl"), ("a.jsonl", "pubannotation")]
)
def test_a_document_line_past_the_limit_is_not_held(save, monkeypatch, name, format):
    monkeypatch.setattr(json_files, "MAX_DOCUMENT", 1000)
    line = '{{"text": "{}"}}'.format
    path = save(name, "\n".join([line("a"), line("b" * 3_000_000), line("c"), "d" * 2000]))
    sift(save("warm.jsonl", line("a")), format)
    tracemalloc.start()
    try:
        documents, faults = sift(path, format)
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()
    assert ([each.text for each in documents], faults) == (["a", "c"], [("limit", 2), ("limit", 4)])


def test_a_collection_on_one_line_may_be_longer_than_a_document(save, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_DOCUMENT", 100)
    documents, faults = sift(save("a.json", json.dumps([{"text": "a"}] * 20)), "pubannotation")
    assert (len(documents), faults) == (20, [])


def test_a_document_line_past_the_limit_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_DOCUMENT", 1000)
    with pytest.raises(EventlangError, match=r"'big' would take a line of over 1,000"):
        write_documents([Document("big", "a" * 1000)], tmp_path / "a.jsonl")


def test_events_that_fit_a_string_only_one_by_one(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 20)
    monkeypatch.setattr(rows, "MAX_BYTES", 20)
    folder = save("a.txt", "κbc").parent
    save("a.ann", "".join(f"T{n}\tB {n} {n + 1}\nE{n}\tB:T{n}\n" for n in range(3)))
    report = write_documents(read_documents(folder), tmp_path / "a.events")
    assert (tmp_path / "a.events").read_text(encoding="utf-8") == "[κ | B] [b | B]\n"
    assert report.lost["events that no bracket string can say"] == 1


def test_many_wild_passage_offsets_are_not_all_padded(save, monkeypatch):
    monkeypatch.setattr(passages, "_MAX_PADDING", 100_000)
    parts = [{"offset": 90_000 * n, "text": "a"} for n in range(30)]
    (document,), _ = sift(save("a.json", json.dumps({"id": "1", "passages": parts})), "bioc-json")
    assert document.text.count("a") == 30
    assert len(document.text) < 101_000


@pytest.mark.parametrize("value", ["[[0, 1e999, {}]]", "[" * 5000], ids=["infinite", "deep"])
def test_metadata_that_only_looks_like_passages(value):
    assert passages.passages_of(Document("a", "b", metadata={"passages": value})) is None


@pytest.mark.parametrize(
    ("odd", "code"),
    [
        (Attribute("A2", "Manner", "", "High"), "undefined-reference"),
        (Relation("R1", "Part", ()), "bad-reference"),
        (Relation("R1", "Part", (("Arg1", "T1"), ("Arg2", "A1"))), "bad-reference"),
        (Equivalence("*", "Equiv", ()), "bad-reference"),
        (Equivalence("*", "Equiv", ("T1", "A1")), "bad-reference"),
        (Attribute("*", "Manner", "T1"), "duplicate-id"),
    ],
)
def test_annotations_that_would_be_written_unreadably(odd, code):
    sound = (
        Mention("T1", "Cell", ((0, 1),), "a"),
        Attribute("A1", "Rare", "T1"),
        Equivalence("*", "Equiv", ("T1", "T1")),
    )
    assert [each.code for each in check_document(Document("a", "a", (*sound, odd)))] == [code]


@pytest.mark.parametrize("id", ["", " ", "\x00"], ids=ascii)
def test_bioc_xml_gets_an_id_for_a_blank_one(tmp_path, id):
    report = write_documents([Document(id, "a")], tmp_path / "a.xml")
    assert report.changed == {"blank document ids, written as _": 1}
    assert [each.id for each in read_documents(tmp_path / "a.xml")] == ["_"]


def test_a_named_format_is_not_detected_again(save):
    documents, faults = sift(save("rows", f"text\tevent\n{{a}} grows.\t{GROWS}\n"), "tsv")
    assert ([each.text for each in documents], faults) == (["{a} grows."], [])


def test_indenting_a_bare_string_does_not_change_the_separator(save):
    records = read_records(save("a.csv", "ND\n  [a, b | B]\n"))
    assert [len(record.graph().events) for record in records] == [0, 1]


def test_a_pubtator_offset_may_have_any_white_space_around_it(save):
    path = save("doc", "1|t|Aa binds.\n1\t0\t2\x1f\tAa\tGene\n")
    (document,) = read_documents(path, "pubtator")
    assert [mention.offsets for mention in document.mentions] == [((0, 2),)]


def test_format_never_turns_a_separating_line_into_an_empty_graph(save):
    path = save("rows.txt", "[grows |\n  Growth]\n\n[dies|Death]\n")
    before = [record.graph() for record in read_records(path)]
    assert format_file(path).changed == 1
    assert [record.graph() for record in read_records(path)] == before
    assert len(before) == 2


@pytest.mark.parametrize("format", ["tsv", "bioe2t"])
def test_a_mention_may_take_in_the_space_around_its_sentence(tmp_path, format):
    source = b" Aa grows \n=====\nT1\tP 0 3\t Aa\nT2\tGrowth 4 10\tgrows \nE1\tGrowth:T2 Theme:T1\n"
    (document,) = read_documents(harness.save_brat(tmp_path, source))
    (sentence,) = split_document(document)
    assert [sentence.text[slice(*node.offsets[0])] for node in sentence.graph.nodes()] == [
        " Aa",
        "grows ",
    ]
    write_documents([document], tmp_path / "rows.tsv", format)
    assert [len(row.events) for row in read_documents(tmp_path / "rows.tsv")] == [1]


@pytest.mark.parametrize("format", ["bioc-xml", "bioc-json", "bigbio"])
def test_a_mention_may_run_from_a_title_into_its_abstract(save, tmp_path, format):
    path = save("doc", "1|t|Aa binds\n1|a|Bb too.\n1\t3\t11\tbinds Bb\tGene\n")
    write_documents(read_documents(path, "pubtator"), tmp_path / "copy", format)
    (document,) = read_documents(tmp_path / "copy", format)
    assert [(m.offsets, m.text.split()) for m in document.mentions] == [
        (((3, 11),), ["binds", "Bb"])
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'event\ttext\nND\t5" long\n"ND\t"\t"It rests\nND\tand ends"\n'),
        ("a.tsv", 'text,"a""Aa,ND\n\n,[B | B]\n"\n[a, b | ND]"\r\n"ND,a\nND,b",\n\n,'),
        ("a.events", "title [a | B]\n  [binds | Binding ] \n = blocks]\n"),
    ],
)
def test_formatting_never_makes_other_rows(save, name, content):
    path = save(name, content)
    with pytest.raises(EventlangError, match="would be read as other rows or columns"):
        format_file(path)
    assert path.read_bytes() == content.encode()


def test_formatting_puts_no_row_in_doubt(save):
    path = save("a.csv", 'text,event\n"Aa,ND\nBb,[a | B]\nCc","[a, \n | B]"\n')
    format_file(path)
    assert [each.graph().events[0].text for each in read_records(path)] == ["a,"]
