import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import eventlang
from eventlang import Entity, Event, EventGraph, ParseError, RenderError, parse, render, validate
from eventlang.diagnostics import CODES
from eventlang.spans import escape

NESTED = "[up | Regulation][[binds | Binding | Theme = up][Abc1 | Protein | Theme = binds]]"


def codes(string, **options):
    return [each.code for each in validate(string, **options)]


def chain(length, roles=("Theme",)):
    """A path of events that is written flat, each naming the one before it."""
    return "[e0 | R]" + "".join(
        f"[[e{n} | R{''.join(f' | {role} = e{n - 1}' for role in roles)}]]"
        for n in range(1, length)
    )


@pytest.mark.parametrize("string", ["", " \r\n", "ND", "NA\n"])
def test_no_events(string):
    assert render(parse(string)) == "ND"


def test_canonical_and_pretty_forms():
    graph = parse(NESTED.replace(" ", "") + "\r\n\t[grows|Growth]")
    assert render(graph) == NESTED + " [grows | Growth]"
    assert render(graph, pretty=True).split("\n") == [
        "[up | Regulation]",
        "  [[binds | Binding | Theme = up]",
        "    [Abc1 | Protein | Theme = binds]]",
        "[grows | Growth]",
    ]


@pytest.mark.parametrize(
    ("span", "written"),
    [
        ("[18F]FDG", "[18F]FDG"),
        ("[[[[a]]]]", "[[[[a]]]]"),
        ("a = b", "a = b"),
        ("[a|b]", r"\[a\|b\]"),
        ("][[a]", r"\]\[[a]"),
        ("[a\\]", r"[a\\]"),
        (" a b ", "\\ a b\\ "),
        ("a\r\n\tb", r"a\r\n\tb"),
        (r"\91;", r"\\91;"),
    ],
)
def test_spans(span, written):
    assert escape(span) == written
    graph = parse(f"[{written} | B | Manner = {written}][{written} | P | Theme = {written}]")
    assert graph.events == (Event(span, "B", [("Theme", Entity(span, "P"))], {"Manner": span}),)


def test_an_unknown_escape_is_refused():
    with pytest.raises(ValueError, match="unknown escape"):
        parse(r"[a\q | B]")


def test_equal_nodes_are_one_object():
    outer, inner = parse(NESTED + " [binds | Binding][Abc1 | Protein | Theme = binds]").events
    assert outer.arguments[0].node is inner


def test_a_remembered_label_does_not_hide_further_fields():
    parse("[a | B][p | P | Theme = a]")
    assert codes("[a | B][p | P | Theme = a | Cause]") == ["syntax"]
    assert codes("[a | B][p | P | Theme = ]") == ["syntax"]
    assert len(parse("[a | B][p | P | Theme = a | Theme = a]").events[0].arguments) == 2


def test_columns_count_the_characters_as_written():
    line = r"[[18F]κ\| | P | Theme = bind]"
    (found,) = validate("[binds | B]\r\n" + line)
    assert (found.line, found.column, found.width) == (2, line.index("bind") + 1, 4)


def test_a_path_may_hold_100_events_however_written():
    graph = parse(chain(100))
    assert parse(render(graph)) == graph
    assert codes(chain(101)) == codes(chain(3000)) == ["limit"]
    assert codes("[a | R]" + "[[a | R | Theme = a]" * 3000 + "]" * 3000) == ["limit"]


def test_a_short_line_may_not_unfold_into_millions_of_nodes():
    assert len(parse(chain(19, ("Theme", "Cause"))).all_events()) == 19
    assert codes(chain(20, ("Theme", "Cause"))) == ["limit"]


def test_the_length_limit_counts_bytes():
    assert codes(f"[{'a' * 3_000_000} | B]") == []
    assert codes(f"[{'κ' * 3_000_000} | B]") == ["limit"]


def test_checking_stops_in_a_flood_of_errors():
    found = codes("]" * 20_000)
    assert (len(found), found[-1]) == (10_001, "limit")


def stack(depth, width=1):
    event = Event("a", "R")
    for _ in range(depth - 1):
        event = Event("a", "R", [("Theme", event)] * width)
    return event


@pytest.mark.parametrize(
    ("event", "code"),
    [
        (Event("", "B"), "syntax"),
        (Event("a", "B|C"), "syntax"),
        (Event("a", " B"), "syntax"),
        (Event("a", "B", [("Polarity", Entity("p", "P"))]), "syntax"),
        (Event("a", "B", modifiers={"Tense": "Past"}), "bad-modifier"),
        (Event("a", "B", modifiers={"CL": "L1", "Certainty level": "L1"}), "bad-modifier"),
        (stack(101), "limit"),
        (stack(60, width=2), "limit"),
        (Event("κ" * 3_000_000, "B"), "limit"),
    ],
)
def test_render_refuses(event, code):
    with pytest.raises(RenderError) as raised:
        render(EventGraph([event]))
    assert [each.code for each in raised.value.diagnostics] == [code]


def test_wrong_types_are_named():
    with pytest.raises(TypeError, match="not bytes"):
        parse(b"ND")
    with pytest.raises(TypeError, match=r"Schema\.load"):
        parse("ND", schema="ge11")
    with pytest.raises(TypeError, match="takes an EventGraph"):
        render("ND")


def test_errors_pickle():
    with pytest.raises(ParseError) as raised:
        parse("[a | B")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (ParseError, str(raised.value))
    assert copy.diagnostics == raised.value.diagnostics


def test_threads_share_the_parser():
    strings = [NESTED.replace("Binding", f"T{n}")[: None if n % 3 else -1] for n in range(5000)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda s: codes(s) or render(parse(s)), strings))
    finally:
        sys.setswitchinterval(interval)
    assert results == [string if n % 3 else ["syntax"] for n, string in enumerate(strings)]


def test_parsing_and_writing_json_load_no_heavy_library():
    script = (
        "import sys, eventlang; eventlang.parse('[a | B]').to_json();"
        "heavy = {'torch', 'transformers', 'networkx', 'pydantic', 'click', 'numpy'};"
        "print(heavy & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_every_public_name_resolves():
    assert all(getattr(eventlang, name) for name in eventlang.__all__)
    assert not hasattr(eventlang, "nothing")


def test_every_code_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    assert [code for code in CODES if f"| `{code}` |" not in page] == []
