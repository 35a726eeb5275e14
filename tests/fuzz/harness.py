"""Fuzzes one of our parsers with atheris, which is installed separately.

    python tests/fuzz/harness.py TARGET -max_total_time=60    # and any other libFuzzer flag
    python tests/fuzz/harness.py TARGET crash-FILE            # repeat a finding

A target may refuse its input with an EventlangError. What it accepts must obey its laws.
"""

import csv
import random
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/corpus/demo-3.txt"
LONGEST = 2500
PARTING = b"\n=====\n"
"""Parts a standoff document's text from its annotations."""

PIECE = re.compile(rb'"[^"\n]*"|\w+|.', re.DOTALL)
AWKWARD = [
    *(b"", b"0", b"-1", b"9" * 30, b"1e999", b"null", b"true", b"[]", b"{}", b'""', b'"\\ud800"'),
    *(b"\r", b"\n", b"\t", b'"', b"\\", b"\xff", "κ".encode(), "\ufeff".encode(), b"ND", b'"*"'),
]
EXCHANGED = ("brat", "jsonl", "tsv", "bioc-xml", "bioc-json", "pubannotation", "bigbio")
READ = (*EXCHANGED, "genia", "pubtator")
WRITTEN = (*EXCHANGED, "standoff", "bioe2t", "brackets", "csv")
CONF = b"""[entities]\nProtein\n\tSite\n[events]\n<P>=Protein|Site\nBinding\tTheme+:<P>, Site?:Site
Regulation\tTheme{1,2}:<EVENT>\n[attributes]\nManner\tArg:<EVENT>, Value:High|Low\n"""
BRAT = b"""Aa binds Bb\n=====\nT1\tP 0 2\tAa\nT2\tB 3 8\tbinds\nT3\tP 9 10;10 11\tB b
E1\tB:T2 Theme:T1\nE2\tB:T2 Theme:E1\nA1\tManner E1 High\nR1\tPart Arg1:T1 Arg2:T3
*\tEquiv T1 T3\nN1\tReference T1 Db:1\ta\n#1\tAnnotatorNotes T3\tunsure\n"""
ROWS_IN_A_CELL = b'text\tevent\n"Aa\tND\nBb\t[a | B]\nCc"\t"[a, b | B]"\r\n"ND\ta\nND\tb"\tND\n'
PUBTATOR = b"1|t|Aa binds.\n1|a|Bb too.\n1\t0\t2\tAa\tGene\t7\n1\t10\t12\tBb\tGene\n1\tBind\t7\t8\n"


def brackets(data, folder):
    import eventlang

    string = data.decode(errors="replace")
    errors = [found for found in eventlang.validate(string, text="") if found.severity == "error"]
    try:
        graph = eventlang.parse(string)
    except eventlang.ParseError as error:
        assert error.diagnostics == errors != []
        return
    assert not errors
    assert eventlang.parse(eventlang.render(graph, pretty=len(data) % 2 == 0)) == graph
    assert eventlang.EventGraph.from_json(graph.to_json()) == graph
    assert eventlang.parse(string, eventlang.Schema.infer([graph])) == graph


def graph_json(data, folder):
    import eventlang

    with suppress(eventlang.ParseError):
        graph = eventlang.EventGraph.from_json(data)
        assert call(eventlang.EventGraph.from_json, graph.to_json().encode()) == graph
        assert call(eventlang.parse, eventlang.render(graph)) == graph.without_offsets()


def rows(data, folder):
    from eventlang import EventlangError
    from eventlang.records import open_rows, read_records
    from eventlang.records.rewrite import format_file

    def graphs():
        found = []
        for record in read_records(path):
            problems = record.diagnostics()
            lines = range(record.line, record.line + len(record.source_lines()))
            assert all(problem.line in lines for problem in problems)
            is_faulty = any(problem.severity == "error" for problem in problems)
            found.append(None if is_faulty else call(record.graph))
        return found

    path = save(folder / ("rows" + ("", ".tsv", ".csv", ".jsonl")[len(data) % 4]), data)
    with suppress(EventlangError):
        with open_rows(path) as (_, pieces):
            assert "".join(source for _, source, _ in pieces).encode() == data
        before = graphs()
        if format_file(path).changed:
            assert call(graphs) == before


def schema(name, data, folder):
    from eventlang import Schema, SchemaError

    with suppress(SchemaError):
        loaded = Schema.load(save(folder / name, data))
        assert call(Schema.load, save(folder / "copy.toml", loaded.to_toml().encode())) == loaded


def corpus(format, data, folder):
    """What is read can be written in another format, and that can be read."""
    from eventlang import EventlangError, read_documents, write_documents

    path = save_brat(folder, data) if format == "brat" else save(folder / "doc", data)
    other = WRITTEN[len(data) % len(WRITTEN)]
    target = folder / ("copy.csv" if other == "csv" else f"copy-{other}")
    with suppress(EventlangError):
        documents = list(read_documents(path, format, lambda error: None))
        for document in documents:
            call(getattr, document, "graph")
        if documents:
            write_documents(documents, target, other)
            try:
                call(list, read_documents(target, other))
                if other in ("tsv", "csv", "bioe2t"):
                    call(check_table, target)
            finally:
                shutil.rmtree(target) if target.is_dir() else target.unlink()


def check_table(path):
    """A table of ours has the same cells for us as for the `csv` module."""
    from eventlang.records import read_records

    with path.open(encoding="utf-8", newline="") as file:
        table = csv.DictReader(file, delimiter="," if path.suffix == ".csv" else "\t", strict=True)
        written = [(row["event_mention"], row["event"]) for row in table]
    assert [(record.text, record.events) for record in read_records(path)] == written


def call(function, *arguments):
    """A call that has no excuse to fail, not even with an EventlangError."""
    try:
        return function(*arguments)
    except Exception as error:
        raise AssertionError(error) from error


def save(path, data):
    # A new file is far quicker than a truncated one, which some file systems flush.
    path.unlink(missing_ok=True)
    path.write_bytes(data)
    return path


def save_brat(folder, data):
    text, _, annotations = data.partition(PARTING)
    save(folder / "doc.txt", text)
    return save(folder / "doc.ann", annotations)


TARGETS = {
    "brackets": brackets,
    "graph-json": graph_json,
    "rows": rows,
    "schema": partial(schema, "schema.toml"),
    "conf": partial(schema, "annotation.conf"),
    **{format: partial(corpus, format) for format in READ},
}


def seeds(name, folder):
    def files(*patterns):
        return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]

    strings = "tests/golden/*valid/*.txt"
    tables = files("examples/*.t??", "tests/golden/files/bad-row/*")
    tables += [table.replace(b"\t", b",").partition(b"\n")[2] for table in tables]
    tables += [ROWS_IN_A_CELL, ROWS_IN_A_CELL.replace(b"\t", b",")]
    annotations = map(
        bytes.__add__, files("examples/corpus/*.a1"), files("examples/corpus/*.a2"), strict=True
    )
    texts = files("examples/corpus/*.txt")
    fixed = {
        "brackets": files(strings),
        "graph-json": files("tests/golden/valid/*.json"),
        "rows": tables + files("tests/golden/valid/*"),
        "tsv": tables,
        "schema": files("tests/golden/schema.toml"),
        "conf": [CONF],
        "brat": [BRAT, *map(PARTING.join, zip(texts, annotations, strict=True))],
        "genia": files("tests/golden/files/*/*.xml"),
        "pubtator": [PUBTATOR],
    }
    if name in fixed:
        return [seed for seed in fixed[name] if len(seed) < LONGEST]

    from eventlang import read_documents, write_documents

    found = []
    for document in (*read_documents(save_brat(folder, BRAT)), *read_documents(EXAMPLE)):
        write_documents([document], folder / "seed", name)
        found.append((folder / "seed").read_bytes())
    return found


def mutate(data, max_size, seed):
    """Bytes changed at random seldom leave JSON or XML well formed, so mostly swap whole pieces."""
    import atheris

    chance = random.Random(seed)
    pieces = PIECE.findall(data)
    if not pieces or chance.random() < 0.3:
        return atheris.Mutate(data, max_size)
    words = [at for at, piece in enumerate(pieces) if len(piece) > 1 or piece.isalnum()]
    places = words if words and chance.random() < 0.7 else range(len(pieces))
    other = chance.choice(AWKWARD) if chance.random() < 0.5 else pieces[chance.choice(places)]
    pieces[chance.choice(places)] = other
    return b"".join(pieces)[:max_size]


def main(program, name="", *flags):
    if name not in TARGETS:
        sys.exit(f"{__doc__}\nThe targets are {', '.join(TARGETS)}.")
    import atheris

    # libFuzzer ends the process itself, so one scratch folder is reused instead of removed.
    folder = Path(tempfile.gettempdir(), f"eventlang-fuzz-{name}")
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "inputs").mkdir(parents=True)
    # The targets import what they use, so that no other module is instrumented.
    with atheris.instrument_imports(include=["eventlang"]):
        for number, seed in enumerate(seeds(name, folder)):
            save(folder / "inputs" / str(number), seed)
        inputs = [str(folder / "inputs")] if all(flag[0] == "-" for flag in flags) else []
        arguments = [program, "-timeout=20", f"-max_len={LONGEST}", *flags, *inputs]
        atheris.Setup(arguments, lambda data: TARGETS[name](data, folder), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv)
