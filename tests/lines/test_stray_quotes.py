"""A quoted cell over several lines, or rows with stray quotes: one reading, or a message."""

import csv
import io

import pytest

from eventlang import Document, EventlangError, read_documents, write_documents
from eventlang.corpus.formats import tables
from eventlang.records import cells, open_rows, read_records
from eventlang.scoring import score_text_files
from eventlang.training.pairs import Pair, read_pairs

GROWS = "[grows | Growth]"
COMMA = "[grows, slowly | Growth]"
NAMES = {"\t": "a.tsv", ",": "a.csv"}
each_delimiter = pytest.mark.parametrize("delimiter", NAMES)
each_order = pytest.mark.parametrize("order", [1, -1])
each_header = pytest.mark.parametrize("header", [[], [("text", "event")]])


def quoted(rows, delimiter, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return out.getvalue()


def unquoted(rows, delimiter):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def pairs(path):
    return [(record.text, record.events) for record in read_records(path)]


def errors(path):
    return [d for r in read_records(path) for d in r.diagnostics() if d.severity == "error"]


@each_delimiter
@each_order
@each_header
@pytest.mark.parametrize(
    "text",
    [
        "IL-2>ND\nIL-4>ND",
        "ND>IL-2\nND>IL-4",
        f"It>{GROWS}\nIt>{GROWS}",
        "Levels were:\nIL-2>ND\nIL-4>NA\nand so on",
        "Gene>0 h>2 h\nIL-2>ND>ND\nIL-4>NA>3",
        "One line\nand another",
    ],
)
def test_a_cell_whose_lines_do_not_fit_the_table_is_a_cell(write, delimiter, order, header, text):
    rows = [(text.replace(">", delimiter), GROWS), ("It rests.", "ND")]
    content = quoted([row[::order] for row in header + rows], delimiter)
    assert pairs(write(NAMES[delimiter], content)) == rows


def test_a_line_may_be_indented_in_a_table_that_always_writes_nd(write):
    content = 'event\tevent_mention\nND\t"It rests\n\tand ends"\n'
    assert pairs(write("a.tsv", content)) == [("It rests\n\tand ends", "ND")]
    assert [each.line for each in errors(write("a.tsv", content + "\tIt is.\n"))] == [2]


def test_a_line_of_prose_may_end_with_a_comma(write):
    rows = [("It grows,\nand grows", GROWS)]
    assert pairs(write("a.csv", quoted(rows, ","))) == rows


@pytest.mark.parametrize("name", ["a.tsv", "a"])
@pytest.mark.parametrize("header", [("text", "event"), ("input", "output")])
@pytest.mark.parametrize("line", ["ND\ta b\tND", "a b,ND", "a b"])
def test_a_long_first_cell_does_not_decide_the_layout(write, name, header, line):
    rows = [("\n".join([line] * 80), GROWS)]
    assert pairs(write(name, quoted([header, *rows], "\t"))) == rows


@each_delimiter
@each_order
@each_header
@pytest.mark.parametrize("between", [0, 1, 80])
def test_two_whole_readings_get_a_message(write, delimiter, order, header, between):
    rows = [('"It grows', GROWS), *[("It rests.", "ND")] * between, ('and ends"', "ND")]
    rows = [*header, *rows, ("It grows.", GROWS)]
    path = write(NAMES[delimiter], unquoted([row[::order] for row in rows], delimiter))
    (error,) = errors(path)
    assert (error.code, error.line) == ("bad-row", len(header) + 1)
    assert f"{between + 2} lines are one row with a quoted cell, or several rows" in error.message
    assert pairs(path)[-1] == ("It grows.", GROWS)


@pytest.mark.parametrize(
    "content",
    [
        '"It grows\t\nand ends"\tND\n',
        '"It grows\tND\n' + "It rests.\tND\n" * 5 + 'a faulty row\nand ends"\tND\n',
        f'"It grows,ND\nand ends","{COMMA}"\n',
        f'text\tevent\n"It grows.\t{GROWS}\nIt is.\nIt ends."\tND\n',
        '"It grows\ta note\tND\nIt rests\ta note"\tND\n',
    ],
    ids=["empty cell", "faulty row", "quoted by hand", "hidden event", "two columns"],
)
def test_rows_with_stray_quotes_are_never_merged(write, content):
    (error,) = errors(write("a.csv", content))
    assert "stray quotes" in error.message


@each_delimiter
def test_a_table_that_quotes_every_cell_is_not_in_doubt(write, delimiter):
    rows = [(f"It grows{delimiter}ND\nand ends", GROWS)]
    assert pairs(write("a.csv", quoted(rows, delimiter, quoting=csv.QUOTE_ALL))) == rows


def test_a_bare_quote_shows_that_a_table_is_not_quoted(write):
    rows = [('"It grows', GROWS), ('and ends"', "ND"), ('The 5" end', "ND")]
    assert pairs(write("a.tsv", unquoted(rows, "\t"))) == rows


def test_a_cell_that_fits_only_as_rows_is_rows(write):
    content = 'text\tnote\tevent\n"It grows\ta\tND\nIt rests\tb"\tND\n'
    assert pairs(write("a.tsv", content)) == [('"It grows', "ND"), ("It rests", "ND")]
    with open_rows("a.tsv") as (_, rows):
        assert "".join(source for _, source, _ in rows) == content


def test_a_table_of_sentences_alone(write):
    write("a.tsv", f'id\ttext\na\t"It grows.\nb\tIt ends."\nc\t"One\nand\t{GROWS}\ttwo"\n')
    faults = []
    assert [each.id for each in read_documents("a.tsv", on_error=faults.append)] == ["c"]
    ((error,),) = [fault.diagnostics for fault in faults]
    assert (error.line, "stray quotes" in error.message) == (2, True)


def texts_and_faults(path):
    """What both readers of tables without events make of it."""
    faults = []
    texts = [each.text.strip() for each in read_documents(path, on_error=faults.append)]
    rows = list(read_pairs(path, needs_target=False))
    assert [row.source for row in rows if isinstance(row, Pair)] == texts
    assert [row.diagnostics[0].line for row in rows if not isinstance(row, Pair)] == [
        fault.diagnostics[0].line for fault in faults
    ]
    return texts, [fault.diagnostics[0] for fault in faults]


@each_order
@pytest.mark.parametrize("delimiter", ["\t", ",", ";", ", "])
def test_stray_quotes_in_a_table_without_events_get_a_message(write, delimiter, order):
    rows = [("id", "text"), ("1", '"It grows.'), ("2", 'It ends."'), ("3", "It rests.")]
    texts, (error,) = texts_and_faults(
        write("a.csv", unquoted([r[::order] for r in rows], delimiter))
    )
    assert (texts, error.line) == (["It rests."], 2)
    assert "stray quotes" in error.message


@each_order
@pytest.mark.parametrize(
    "texts",
    [
        ["A title\nHowever, it grows."],
        ["It grows,\nand ends."],
        ["Vitamin D\nWe studied 1,200 patients.", "It rests."],
        ["A title\nT cells respond to it (1,2).", "It rests."],
        ["Results\nIt needs 1,25(OH)2D3."],
        ["Of 1,200 patients\nall died."],
        ["It needs\n1,25-dihydroxyvitamin D.", "Then, it rests."],
    ],
)
def test_commas_of_prose_leave_a_cell_whole(write, order, texts):
    rows = [("id", "text"), *enumerate(texts)]
    assert texts_and_faults(write("a.csv", quoted([r[::order] for r in rows], ","))) == (texts, [])


@each_delimiter
@each_order
@pytest.mark.parametrize("events", ["", "no graph"])
def test_rows_need_no_event_string_to_be_rows(write, delimiter, order, events):
    rows = [("text", "event"), ('"It grows.', events), ('It ends."', events), ("It is.", GROWS)]
    (error,) = errors(write(NAMES[delimiter], unquoted([r[::order] for r in rows], delimiter)))
    assert (error.line, "stray quotes" in error.message) == (2, True)


@pytest.mark.parametrize(
    ("name", "rest", "reading"),
    [
        ("a.tsv", "It rests.\n", "doubt"),
        ("a.csv", "Then, it rests.\n", "doubt"),
        ("a.tsv", 'The 5" end.\n', "doubt"),
        ("a.csv", "It rests.\n", "cell"),
        ("a.csv", '"Then, it rests."\n', "cell"),
        ("a.tsv", 'It rests.\n"One\nmore."\n', "cell"),
        ("a.tsv", "", "cell"),
    ],
)
def test_in_one_column_the_other_rows_decide(write, name, rest, reading):
    texts, faults = texts_and_faults(write(name, 'text\n"It grows.\nIt ends."\n' + rest))
    first = {"doubt": rest.strip(), "cell": "It grows.\nIt ends."}
    assert (texts[0], len(faults)) == (first[reading], reading == "doubt")


@pytest.mark.parametrize(
    "rows",
    [
        '1,"It grows.\n2,It binds.\n3,It ends."\n4,"Then, it rests."\n',
        '1,"It grows.\n2,However, it binds.\n3,It ends."\n',
        '1,"It grows.\n2,It ends."\n3,The 5" dish broke.\n',
    ],
)
def test_commas_alone_give_a_message_and_never_split_a_cell(write, rows):
    texts, (error,) = texts_and_faults(write("a.csv", "id,text\n" + rows))
    assert (error.line, "stray quotes" in error.message) == (2, True)
    assert not any("grows" in text for text in texts)


def test_in_one_column_a_wrapped_sentence_is_one_cell(write):
    path = write("a.tsv", 'text\r\n"It grows\r\nand ends."\r\nIt rests.\r\n')
    assert texts_and_faults(path) == (["It grows\r\nand ends.", "It rests."], [])


def test_a_spreadsheets_line_ends_show_that_a_cell_is_one(write):
    path = write("a.csv", 'id,text\r\n1,"It grows.\n2,It ends."\r\n')
    assert texts_and_faults(path) == (["It grows.\n2,It ends."], [])


def test_scoring_text_names_the_fault_of_a_row(write):
    path = write("a.tsv", f'text\tevent\n"It grows\t{GROWS}\nand ends"\tND\n')
    with pytest.raises(EventlangError, match="stray quotes"):
        score_text_files(path, path)


def test_quotes_that_never_close_are_read_once(monkeypatch):
    calls = []
    stays_open = cells._stays_open
    monkeypatch.setattr(cells, "_stays_open", lambda *a: calls.append(a) or stays_open(*a))
    assert len(list(cells.cut_rows(iter(['a"\t"b\n'] * 200), "\t"))) == 200
    assert len(calls) < 200


@pytest.mark.parametrize("text", ["a" * 100, "a\n" * 30], ids=["line", "lines"])
def test_a_row_that_could_not_be_read_back_is_not_written(tmp_path, monkeypatch, text):
    monkeypatch.setattr(tables, "MAX_LINE", 100)
    monkeypatch.setattr(tables, "LONGEST_ROW", 50)
    with pytest.raises(EventlangError, match=r"row 1 would take over .* JSON Lines"):
        write_documents([Document("a", text, metadata={"row": "1"})], tmp_path / "a.tsv")
    assert not (tmp_path / "a.tsv").exists()
