"""Tables of texts alone, as a corpus and as the sources of summaries."""

import pytest

from eventlang import EventlangError, read_documents
from eventlang.records import read_records
from eventlang.training.pairs import read_pairs

BOM = "\ufeff"


@pytest.mark.parametrize(
    "content",
    [
        f"{BOM}id,text\r\n1,It grows.\r\n{BOM}id,text\r\n2,It ends.\r\n",
        f'{BOM}"text"\r\n"It grows."\r\n{BOM}"text"\r\n"It ends."\r\n',
        "id,text\n1,It grows.\nID,Text\r\n2,It ends.\r\n",
        "Text,\r\n,\r\nid,text\r\n1,It grows.\r\n2,It ends.\r\n",
        "Text\nid;text\n1;It grows.\n2;It ends.\n",
    ],
)
def test_titles_and_repeated_headers_are_no_texts(write, content):
    path = write("a.csv", content)
    assert [each.text for each in read_documents(path)] == ["It grows.", "It ends."]
    assert [each.source for each in read_pairs(path, False)] == ["It grows.", "It ends."]


def test_a_sentence_that_lists_the_word_text_is_no_header(write):
    path = write("a.csv", "text\nFigures, text, and tables.\n")
    assert [each.text for each in read_documents(path)] == ["Figures, text, and tables."]


def test_joined_tables_of_events_may_repeat_the_byte_order_mark(write):
    path = write("a.csv", f"{BOM}text,event\r\nIt rests.,ND\r\n" * 2)
    assert [each.events for each in read_records(path)] == ["ND", "ND"]


def test_an_unknown_name_for_the_texts_gets_the_right_advice(write):
    with pytest.raises(EventlangError, match="a column of text alone 'text'"):
        list(read_documents(write("a.tsv", "id\tsentences\n1\tIt grows.\n")))


def test_a_column_with_no_suffix_to_go_by_is_standard_csv(write):
    path = write("piped", 'text\nIt is.\n"It grows.\nIt ends."\n')
    assert [each.text for each in read_documents(path, "tsv")] == ["It is.", "It grows.\nIt ends."]
