"""The exported grammars, judged by llguidance and xgrammar on a vocabulary of single bytes."""

import random
from functools import cache

import pytest
from click.testing import CliRunner
from constraint.support import SCHEMA, assert_valid

import eventlang
from eventlang.cli.grammar import command
from eventlang.constraint import export_grammar, tie_references
from eventlang.diagnostics import EventlangError
from eventlang.records import read_records
from eventlang.schema import Role, Schema
from eventlang.spans import escape

llguidance = pytest.importorskip("llguidance")

EOS = 256
TEXT = "NF-κB and p53 bind [18F]FDG (a|b), and β-binding stops."
BINDING = "[bind | Binding][p53 | Protein | Theme = bind]"
each_format = pytest.mark.parametrize("to", ["gbnf", "llguidance"])


class Bytes:
    tokens = (*(bytes([byte]) for byte in range(EOS)), b"<end>")
    eos_token_id, bos_token_id, special_token_ids = EOS, None, (EOS,)

    def __call__(self, text):
        return list(text if isinstance(text, bytes) else text.encode())


@cache
def engine(to, schema=SCHEMA, text=TEXT, triggers=None):
    """Gives a function that starts a matcher: its mask of bits, and its step."""
    grammar = export_grammar(to, schema, text, triggers)
    if to == "llguidance":
        vocabulary = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))
        first = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        assert not first.get_error()

        def start():
            matcher = first.deep_copy()
            return matcher.compute_bitmask, matcher.consume_token

        return start
    xgrammar = pytest.importorskip("xgrammar")
    vocabulary = xgrammar.TokenizerInfo(list(Bytes.tokens), stop_token_ids=[EOS])
    compiled = xgrammar.GrammarCompiler(vocabulary, max_threads=1).compile_grammar(grammar)
    bits = xgrammar.allocate_token_bitmask(1, EOS + 1)

    def start():
        matcher = xgrammar.GrammarMatcher(compiled)

        def mask():
            matcher.fill_next_token_bitmask(bits)
            return bits.numpy().tobytes()

        return mask, matcher.accept_token

    return start


def accepts(start, string):
    mask, step = start()
    return all(map(step, string.encode())) and bool(mask()[EOS // 8] & 1)


def walks(start, count):
    """Random finished outputs. Delimiters are favoured, or free text would hardly end."""
    chance = random.Random(0)
    weights = dict.fromkeys(b" |=]", 60) | {ord("["): 25, ord("N"): 0.01, EOS: 60}
    for _ in range(count):
        (mask, step), written = start(), []
        while len(written) < 700:
            bits = int.from_bytes(mask(), "little")
            allowed = [token for token in range(EOS + 1) if bits >> token & 1]
            (token,) = chance.choices(allowed, [weights.get(token, 1) for token in allowed])
            if token == EOS:
                # In free text, xgrammar lets through some bytes that are not UTF-8.
                yield bytes(written).decode(errors="replace")
                break
            assert step(token)
            written.append(token)


@each_format
@pytest.mark.parametrize(("schema", "text"), [(SCHEMA, TEXT), (SCHEMA, None), (None, TEXT)])
def test_right_answers_pass(to, schema, text):
    for string in [
        "ND",
        f" {BINDING} [stops | Process | Speculation = True | Polarity = None]",
        "[bind | Binding][[18F]FDG | Protein | Theme = bind][(a\\|b) | Protein | Theme17 = bind]",
        "[bind | Binding][18F\\] | Entity | Site2 = bind][NF-κB | Protein | Theme2 = bind]",
        "[stops | Blocking][[β-bind | Binding | Polarity = Negative | Theme = stops]"
        "[p53 | Protein | Theme = β-bind]]",
    ]:
        assert accepts(engine(to, schema, text), string), string
        assert tie_references(string, schema) == string


@each_format
def test_wrong_answers_are_refused(to):
    for string in [
        "",
        "[binds | Process]",
        "[ bind | Process]",
        "[bind | Dance]",
        "[bind | Binding]",
        "[bind | Binding][p53 | Entity | Theme = bind]",
        "[bind | Binding][p53 | Protein | Cause = bind]",
        "[bind | Process | Polarity = Maybe]",
        "[bind | Process | Speculation = True | Speculation = False]",
        "[bind | Gene_expression][p53 | Protein | Theme = bind][p53 | Protein | Theme2 = bind]",
        f"{BINDING}[18F | Entity | Site2 = bind]",
        "[stops | Blocking][[bind | Process | Theme = stops]]",
        "[bind | Process][stops | Process]",
        "[18F] | Process]",
        "[bind | Process",
    ]:
        assert not accepts(engine(to), string), string


@each_format
def test_a_free_role_is_any_name_but_a_modifiers(to):
    for name in ["Polarity of it", "Polar", "Certainty", "é 2", "Polarity", "Certainty level"]:
        passes = accepts(engine(to, None, TEXT), f"[bind | X][p53 | Y | {name} = bind]")
        assert passes == (name not in ("Polarity", "Certainty level")), name


@each_format
@pytest.mark.parametrize("text", [TEXT, None])
@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_random_walks_are_valid_once_their_references_are_tied(to, schema, text):
    outputs = list(walks(engine(to, schema, text), 25))
    assert any("][" in output for output in outputs)
    for output in outputs:
        graph = eventlang.parse(tie_references(output, schema), schema)
        assert schema is None or not schema.check(graph), output
        assert text is None or all(node.text in text for node in graph.nodes())


@each_format
def test_given_triggers_make_walks_valid_as_they_are(to):
    start = engine(to, triggers=("bind", "stops", "[18F]FDG"))
    outputs = list(walks(start, 40))
    assert any("]]" in output for output in outputs)
    for output in outputs:
        assert tie_references(output, SCHEMA) == output
        assert_valid(eventlang.parse(output, SCHEMA), TEXT, SCHEMA)
    assert not accepts(start, "[bind | Binding][p53 | Protein | Theme = stops]")


@pytest.mark.parametrize("text", [TEXT, "a", "abab ab  a [a[b]] ]ab\\n"])
@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_llguidance_walks_over_a_sentence_are_valid_as_they_are(schema, text):
    outputs = list(walks(engine("llguidance", schema, text), 25))
    assert any("]]" in output for output in outputs)
    for output in outputs:
        assert all(node.text in text for node in eventlang.parse(output, schema).nodes())
        assert tie_references(output, schema) == output


def test_llguidance_takes_any_span_as_a_trigger_and_only_it_as_the_reference():
    text = "abab [a] aab"
    start = engine("llguidance", None, text)
    spans = {text[i:j].strip() for j in range(len(text) + 1) for i in range(j)} - {""}
    for trigger in sorted(map(escape, spans)):
        nested = f"[ba | X][[{trigger} | Y | R = ba][b | Z | R = {{}}]][a | Z | R = ba]"
        assert accepts(start, nested.format(trigger)), trigger
        for wrong in {"ba", "a", trigger[:-1], f"{trigger}b"} - {trigger}:
            assert not accepts(start, nested.format(wrong)), (trigger, wrong)


@pytest.mark.parametrize(
    ("arguments", "warns"),
    [
        ([], True),
        (["--sentence", "a"], True),
        (["--to", "llguidance", "--sentence", "a" * 1001], True),
        (["--to", "llguidance", "--sentence", "a"], False),
        (["--trigger", "a"], False),
    ],
)
def test_the_command_says_when_output_may_not_parse(arguments, warns):
    assert ("may not parse" in CliRunner().invoke(command, arguments).stderr) == warns


@each_format
def test_text_and_labels_stay_text(to):
    text = 'a" | "b\nroot ::= .* # \\x41 /c/ <|end|> %ignore\t\x7f\x1bf\u2028\u00a0😀 [[[d]]] ]['
    kind, role, value = 'T" "x #', "r/.*/ ::", 'v"\\|\n'
    schema = Schema({"T"}, {kind: {role: Role({"T"})}, 'T"': {}}, {"m?": {value}})
    start = engine(to, schema, text)
    span = escape(text).replace("[[[d]]]", "\\[[[d]]\\]")
    string = f"[{span} | {kind} | m? = {escape(value)}][b | T | {role} = {span}]"
    assert eventlang.parse(string, schema).events[0].text == text
    assert accepts(start, string)
    assert not any(accepts(start, wrong) for wrong in ['[A | T"]', '[z | T"]', "[a | T]"])


@each_format
def test_size_follows_the_text_and_nothing_possible_leaves_nd(to):
    short, long = (len(export_grammar(to, SCHEMA, TEXT * times)) for times in (18, 180))
    assert long < 12 * short
    assert len(export_grammar(to, Schema.load("biot2e"), TEXT)) < 600_000
    assert accepts(engine(to, text=" "), "ND")
    assert not accepts(engine(to, text=" "), BINDING)


@each_format
def test_released_rows_pass(to, data):
    schema = Schema.load("biot2e")
    (path,) = (data / "linearized").glob("*[tT]2[eE]*.tsv")
    records = list(read_records(path))[::40]
    assert len(records) > 20
    for record in records:
        string = eventlang.render(eventlang.parse(record.events))
        assert accepts(engine(to, schema, None), string), record.line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "json"}, "format"),
        ({"text": "a" * 10_001}, "at most 10,000"),
        ({"text": "a\0"}, "NUL"),
        ({"text": "a", "triggers": ["b"]}, "does not occur"),
        ({"schema": SCHEMA, "triggers": map(str, range(200))}, "fewer triggers"),
    ],
)
def test_what_cannot_be_exported_is_refused(arguments, message):
    with pytest.raises(EventlangError, match=message):
        export_grammar(**arguments)


def test_the_command(tmp_path):
    source, target = tmp_path / "sentence.txt", tmp_path / "events.lark"
    source.write_text(f"{TEXT}\r\n", encoding="utf-8-sig")
    assert CliRunner().invoke(command, ["-f", str(source), "--out", str(target)]).exit_code == 0
    assert target.read_text("utf-8") == export_grammar("llguidance", text=TEXT)


@pytest.mark.parametrize(("span", "count"), [("Zelk1-abc", 135), ("Zelk1-abc, " * 5, 35)])
def test_llguidance_holds_as_many_arguments_as_the_docs_say(span, count):
    start = engine("llguidance", Schema.load("ge11"), f"{span} bind.")
    argument = f"[{span.strip()} | Protein | Theme = bind]"
    assert accepts(start, "[bind | Binding]" + argument * count)
