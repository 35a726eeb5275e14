"""The laws of the language, over arbitrary spans and shared nodes."""

import pickle
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark

from eventlang import (
    Entity,
    Event,
    EventGraph,
    ParseError,
    RenderError,
    Schema,
    parse,
    render,
    validate,
)
from eventlang.diagnostics import LANGUAGE_CODES
from eventlang.schemas.reader import schema_from_toml
from eventlang.spans import escape
from eventlang.syntax.brackets import grammar_text

AWKWARD = st.text("[]|\\= \n\r\t\u00a0\u2028\x1cna9;", min_size=1, max_size=8)
SPANS = st.sampled_from(["a", "b", "ND"]) | AWKWARD | st.text(st.characters(), min_size=1)
TYPES = st.sampled_from(["Binding", "Protein", "Cell type", "κ.\"x'"])
ROLES = st.sampled_from(["Theme", "Theme2", "Cause", "has part", "7"])
MODIFIERS = st.dictionaries(st.sampled_from(["Polarity", "CL", "Knowledge type"]), SPANS)
OFFSETS = st.lists(st.lists(st.integers(0, 50), min_size=2, max_size=2).map(sorted), max_size=2)
ANY_NAME = st.sampled_from(["", "Theme", "Polarity", "CL", "Certainty level"]) | AWKWARD
NONE = st.just(())
PIECES = [
    *"[]|=\\ \n", "ND", "a", "[[", "]]", "[x]", "[a | B]", "[b | B | Theme = a]",
    "[a | B | Theme = b]", "[[b | B | Theme = a]", "[[c | B | Theme = b | Cause = a]",
    "[p | P | Theme = c]", " | Polarity = None", "[a | B | CL = 1 | CL = 2]",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()
SCHEMA = Schema.infer([parse("[a | B | CL = 1][p | P | Theme = a]")])
STOCK_LARK = Lark(grammar_text(), parser="lalr")


@st.composite
def graphs(draw, spans=SPANS, types=TYPES, roles=ROLES, modifiers=MODIFIERS, offsets=NONE):
    """Each event takes its arguments from all earlier nodes, so nodes are often shared."""
    nodes = draw(st.lists(st.builds(Entity, spans, types, offsets), min_size=1, max_size=3))
    events = []
    for _ in range(draw(st.integers(1, 4))):
        arguments = draw(st.lists(st.tuples(roles, st.sampled_from(nodes + events)), max_size=3))
        events.append(Event(draw(spans), draw(types), arguments, draw(modifiers), draw(offsets)))
    return EventGraph(draw(st.lists(st.sampled_from(events[::-1]), max_size=3)))


@given(graphs())
def test_parse_undoes_render(graph):
    canonical = render(graph)
    assert "\n" not in canonical
    assert parse(canonical) == parse(render(graph, pretty=True)) == graph
    assert hash(parse(canonical)) == hash(graph)


@given(graphs())
def test_an_inferred_schema_is_stored_and_accepts_its_graph(graph):
    schema = Schema.infer([graph])
    assert parse(render(graph, schema=schema), schema) == graph
    assert schema_from_toml(schema.to_toml()) == schema


@given(graphs(offsets=OFFSETS))
def test_a_graph_survives_json_networkx_and_pickle(graph):
    assert len(graph.to_json().splitlines()) == 1
    assert EventGraph.from_json(graph.to_json()) == graph
    assert EventGraph.from_networkx(graph.to_networkx()) == graph
    assert pickle.loads(pickle.dumps(graph)) == graph
    assert parse(render(graph)) == graph.without_offsets()


@given(
    graphs(
        spans=st.just("a") | st.text("a ", max_size=2),
        types=TYPES | ANY_NAME,
        roles=ROLES | ANY_NAME,
        modifiers=NONE | st.lists(st.tuples(ANY_NAME, st.text("a", max_size=1)), max_size=2),
    )
)
def test_render_raises_rather_than_write_what_reads_differently(graph):
    try:
        string = render(graph)
    except RenderError as error:
        assert error.diagnostics[0].code in LANGUAGE_CODES
    else:
        assert parse(string) == graph


@settings(max_examples=400)
@given(SPANS)
def test_any_span_can_be_written(span):
    assert parse(f"[{escape(span)} | B]").events[0].text == span
    graph = EventGraph([Event(span, "B", [("Theme", Event(span, "B"))])])
    assert parse(render(graph)) == graph


@settings(max_examples=1000)
@given(TEXTS, st.sampled_from([None, SCHEMA]))
def test_any_text_gives_a_graph_or_a_parse_error(string, schema):
    found = validate(string, schema, "a b")
    lines = re.split(r"\r\n?|\n", string)
    for each in found:
        assert each.code in LANGUAGE_CODES
        assert each.message.isprintable()
        assert 1 <= each.column <= len(lines[each.line - 1]) + 1
    errors = [each for each in found if each.severity == "error"]
    try:
        graph = parse(string, schema)
    except ParseError as error:
        assert error.diagnostics == errors != []
    else:
        assert not errors
        assert parse(render(graph, schema=schema), schema) == graph


@given(graphs(spans=st.text("[]|\\= \na", min_size=1, max_size=5), modifiers=NONE))
def test_the_grammar_file_accepts_what_render_writes(graph):
    string = render(graph, pretty=True)
    nodes = list(STOCK_LARK.parse(string).scan_values(lambda token: token.type == "NODE"))
    assert len(nodes) == (len(string.split("\n")) if graph.events else 0)
