import json
from dataclasses import replace

import pytest

from eventlang.corpus import read_documents, write_documents
from eventlang.corpus.formats.jsonl import dump_document
from eventlang.diagnostics import Diagnostic, EventlangError, InputError


@pytest.fixture
def load_document(save):
    return lambda line: next(read_documents(save("one.jsonl", line)))


def test_it_holds_everything(rich, load_document):
    rich.events[0].confidence = 0.125
    warning = Diagnostic("cut-short", "warning", "the budget ran out", hint="raise it")
    document = replace(rich, metadata={"model": "a\u2028b"}, diagnostics=(warning,))
    line = dump_document(document)
    assert len(line.splitlines()) == 1
    loaded = load_document(line)
    assert (loaded, loaded.diagnostics, loaded.files) == (document, (warning,), ("a1", "a2"))


def test_empty_and_missing_files_stay_so(save, rich_folder, tmp_path, contents):
    for name in ("empty.txt", "empty.a1", "empty.a2", "test.txt", "test.a1", "bare.txt"):
        save(f"rich/{name}", "")
    write_documents(read_documents(rich_folder), tmp_path / "all.jsonl.gz")
    write_documents(read_documents(tmp_path / "all.jsonl.gz"), tmp_path / "back")
    assert contents(tmp_path / "back") == contents(rich_folder)


def test_a_newer_version_is_refused(rich, load_document):
    with pytest.raises(EventlangError, match="version 2"):
        load_document(dump_document(rich).replace('"version":1', '"version":2'))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[[0,2]]", '"0 2"', "T1, offsets"),
        ("[[0,2]]", "[[1,3]]", "text-mismatch"),
        ('"kind":"note"', '"kind":"memo"', "needs a kind"),
        ('"trigger"', '"triger"', "triger"),
    ],
)
def test_faults_are_named(rich, load_document, old, new, words):
    with pytest.raises(InputError, match=words):
        load_document(dump_document(rich).replace(old, new))


@pytest.mark.parametrize("depth", [1001, 20_000, 45_000])
@pytest.mark.parametrize(("name", "gap"), [("a.jsonl", ""), ("a.json", "\n")])
def test_a_field_that_nests_too_deep_is_refused(rich, save, faults, depth, name, gap):
    deep = '{"a":' * depth + "1" + "}" * depth
    path = save(name, f'{dump_document(rich).rstrip()[:-1]},{gap}"extra": {deep}}}\n')
    assert [(problem.code, problem.line) for problem in faults(path)] == [("limit", 1)]


def test_a_bad_line_costs_only_itself(rich, save, faults):
    line = dump_document(rich)
    path = save("a.jsonl", f"\ufeff{line[:70]}\r\n\r\n{line}\r\n3\n{'[' * 999_999}1\n")
    assert [(problem.code, problem.line) for problem in faults(path)] == [
        ("syntax", 1),
        ("syntax", 4),
        ("limit", 5),
    ]
    assert list(read_documents(path, on_error=lambda error: None)) == [rich]


def test_an_indented_array_knows_its_lines_and_its_end(save, faults):
    content = json.dumps([{"id": "a", "text": "Aa"}, {"id": "b"}], indent=2)
    assert [problem.line for problem in faults(save("a.json", content))] == [6]
    assert "balance" in faults(save("a.json", content[:-1]))[-1].message


def test_rows_of_plain_text_are_documents(save):
    path = save("in.jsonl", '{"id": 7, "text": "Aa", "year": 2001}\n{"text": "Bb"}\n')
    assert [(d.id, d.text, d.metadata) for d in read_documents(path)] == [
        ("7", "Aa", {"year": "2001"}),
        ("in-2", "Bb", {}),
    ]
