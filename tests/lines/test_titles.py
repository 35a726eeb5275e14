"""A title above a table without a header is passed over or reported, and is never a row."""

import pytest

from eventlang import read_documents
from eventlang.records import read_records

GROWS = "[grows | Growth]"
ROWS = f"It grows.>{GROWS}\nIt rests.>ND\n"
WITH_IDS = f"a1>It grows.>{GROWS}\na2>It rests.>ND\n"
EVENTS_FIRST = f"{GROWS}>It grows.\nND>It rests.\n"
EMPTY_CELLS = ROWS.replace("ND", "")
CLEAN = [("It grows.", GROWS), ("It rests.", "ND")]


@pytest.fixture(params="\t,;")
def save(request, write):
    return lambda content: write("a.csv", content.replace(">", request.param))


@pytest.mark.parametrize(
    "content",
    [
        "Growth data>\n>\n" + ROWS,
        "Growth data\n\n" + ROWS,
        "Growth data>\nSpring 2020>\n>\n" + ROWS,
        "Growth data>\n>\n" + EVENTS_FIRST,
        "Growth data>>\n" + WITH_IDS,
        "Table 1. Growth.>>\n" + WITH_IDS,
    ],
)
def test_a_plain_title_is_passed_over(save, content):
    path = save(content)
    assert [(record.text, record.events) for record in read_records(path)] == CLEAN
    assert [each.metadata for each in read_documents(path)] == [{"row": "1"}, {"row": "2"}]


@pytest.mark.parametrize(
    "content",
    [
        "Growth data>\n" + ROWS,
        "Growth data\n" + ROWS,
        "Table 1. Growth.>\n" + ROWS,
        "Growth data>\n" + EMPTY_CELLS,
        "Growth data>\n>\n" + EMPTY_CELLS,
        "Table 1. Growth.>\n>\n" + EMPTY_CELLS,
        "Growth data>\n" + EVENTS_FIRST,
        ("Results>\n" + ROWS).replace("\n", "\n\n"),
        "a0>>\n" + WITH_IDS,
        "Table 1. Growth.>\n" + EMPTY_CELLS,
        *(
            f"{caption}>\n{EMPTY_CELLS}"
            for caption in (
                "Table II. Growth.",
                "Table 2.1. Growth.",
                "Table 1 - Growth.",
                "Data S1.",
            )
        ),
        "Supplementary file S2: growth.>\n" + EMPTY_CELLS,
        "Events that we found.>\n" + f"It grows.>{GROWS}\n" * 5,
    ],
)
def test_a_title_that_could_be_a_row_gets_a_message(save, content):
    (error,) = [each for record in read_records(save(content)) for each in record.diagnostics()]
    assert (error.code, error.line) == ("bad-row", 1)
    assert "a title above the table, or a row without events" in error.message


@pytest.mark.parametrize(
    "content",
    [
        "It is here.>\nResults>\n" + EMPTY_CELLS,
        f"It is here (see below).>\nIt grows.>{GROWS}\n",
        "Table 2.1 shows it.>\n" + EMPTY_CELLS,
        "text>event\nResults>\n" + ROWS,
    ],
)
def test_a_first_row_may_leave_its_events_empty(save, content):
    records = list(read_records(save(content)))
    assert records[0].events == ""
    assert [record.diagnostics() for record in records] == [[]] * len(records)
