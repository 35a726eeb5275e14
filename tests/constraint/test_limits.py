"""The stated limits from both sides, and schemas that once took too long."""

import pytest

from eventlang import EventlangError, Schema
from eventlang.constraint import export_grammar
from eventlang.constraint.machine import NEVER, Machine
from eventlang.schema import Role

PROTEIN = {"Protein"}


def with_roles(**roles):
    return Schema(PROTEIN, {"E": roles})


def required(count):
    return with_roles(**{f"R{n}x": Role(PROTEIN, min=1) for n in range(count)})


def price(schema, adjacent_pairs):
    machine = Machine(schema, adjacent_pairs)
    return machine.prices({"Protein": 2}, 1).rest(machine.openings["E"], 1)


@pytest.mark.parametrize("adjacent_pairs", [True, False])
def test_required_arguments_are_priced_without_trying_every_order(adjacent_pairs):
    assert price(required(40), adjacent_pairs) == 40 * 3
    assert price(with_roles(Theme=Role(PROTEIN, min=5000)), adjacent_pairs) == 5000 * 3
    assert price(with_roles(Theme=Role(PROTEIN, min=2, max=1)), adjacent_pairs) == NEVER
    site = Role(PROTEIN, min=999, pairs_with="Theme")
    paired = with_roles(Cause=Role(PROTEIN, min=2), Theme=Role(PROTEIN), Site=site)
    assert price(paired, adjacent_pairs) == 1002 * 3


@pytest.mark.parametrize("adjacent_pairs", [True, False])
def test_two_required_pairs_do_not_send_the_search_in_circles(adjacent_pairs):
    site, cause_site = (Role(PROTEIN, min=1, pairs_with=name) for name in ("Theme", "Cause"))
    schema = with_roles(Theme=Role(PROTEIN), Cause=Role(PROTEIN), Site=site, CSite=cause_site)
    assert price(schema, adjacent_pairs) == 4 * 3


def test_too_many_required_pairs_are_refused():
    schema = with_roles(Theme=Role(PROTEIN), Site=Role(PROTEIN, min=1000, pairs_with="Theme"))
    with pytest.raises(EventlangError, match="'E' requires too many paired arguments"):
        export_grammar(schema=schema)


@pytest.mark.parametrize(
    "arguments",
    [
        {"schema": required(30)},
        {"schema": Schema(PROTEIN, {"E": {}}, {f"m{n}": {f"v{n}"} for n in range(5000)})},
        {"triggers": [str(n) for n in range(10_000)]},
    ],
    ids=["roles", "modifiers", "triggers"],
)
def test_a_grammar_of_too_many_alternatives_is_refused(arguments):
    with pytest.raises(EventlangError, match="over 50,000 alternatives"):
        export_grammar(**arguments)


def test_the_longest_text_gives_no_long_group_under_an_operator():
    """llama.cpp refuses `(...)?` where the group brings in 2,000 rules."""
    grammar = export_grammar("gbnf", with_roles(), "ACGT" * 2500)
    longest = max(grammar.splitlines(), key=len)
    assert longest.count("|") > 9000
    assert ")?" not in longest


def test_three_triggers_fit_the_largest_schema_and_four_do_not():
    schema = Schema.load("biot2e")
    assert export_grammar(schema=schema, triggers=["a", "b", "c"]).startswith("root ::=")
    with pytest.raises(EventlangError, match="fewer triggers"):
        export_grammar(schema=schema, triggers=["a", "b", "c", "d"])
