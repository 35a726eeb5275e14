"""Every command and its library call: seconds and peak memory at three sizes.

The inputs are distinct documents drawn from PC13, ID11, EPI11 and GE13. A command's figure is its
whole process. A library call is timed after one call on the smallest input, which pays for the
imports, and it includes reading, writing and loading a model. `dataset fetch` downloads the
documents from a mirror that this script serves on loopback, so that it times no network.
"""

import argparse
import json
import os
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from common import data_folder, print_table
from local_mirror import mirror_of, serving, write_archive

import eventlang

COMMAND = str(Path(sys.executable).with_name("eventlang"))
CORPORA = ("pc13", "id11", "epi11", "ge13")
DOCUMENTS = (1, 100, 1000)
MODEL_DOCUMENTS = (1, 2, 20)
MODELS = ("extractor", "pipeline", "verbalizer", "summarizer")


class Case(NamedTuple):
    command: str
    call: Callable[[], object]
    sizes: tuple[int, ...]
    model: str | None
    """The option that names its model. The folder is linked into the inputs under that name."""


CASES: dict[str, Case] = {}


def case(name, arguments, sizes=DOCUMENTS, model=None):
    """Pair a command with its library call. Both run in a folder that `write_inputs` filled."""

    def register(call):
        CASES[name] = Case(f"{name} {arguments}", call, sizes, model)
        return call

    return register


def load(name):
    """Imported late, so that a call's memory holds only what it needs."""
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(f"eventlang.{module}"), attribute)


def graphs_in(path):
    return (record.graph() for record in load("records.read_records")(path))


def write_lines(lines, path="out"):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


@case("parse", "-f rows.tsv")
def parse():
    write_lines(graph.to_json() for graph in graphs_in("rows.tsv"))


@case("render", "-f graphs.jsonl")
def render():
    write_lines(map(eventlang.render, graphs_in("graphs.jsonl")))


@case("format", "--check rows.tsv")
def format_rows():
    load("records.rewrite.format_file")("rows.tsv", check=True)


@case("validate", "gold --schema schema.toml")
def validate():
    list(load("run.validate.validate_files")("gold", eventlang.Schema.load("schema.toml")))


@case("schema infer", "gold")
def infer_schema():
    load("run.infer.infer_schema")(load("run.inputs.find_inputs")("gold").checked()).to_toml()


@case("convert", "gold out.jsonl")
def convert():
    eventlang.write_documents(eventlang.read_documents("gold"), "out.jsonl")


@case("stats", "gold")
def stats():
    load("corpus.dataset.stats.collect_stats")(["gold"])


@case("dataset build", "gold --out out")
def build_datasets():
    datasets = load("corpus.dataset.build.build_datasets")(["gold"])
    load("corpus.dataset.output.write_datasets")(datasets, "out")


@case("dataset overlap", "gold rows.tsv")
def overlap():
    load("corpus.dataset.overlap.find_overlap")("gold", "rows.tsv")


@case("dataset fetch", "cg13 --cache out --mirror {mirror}")
def fetch():
    load("corpus.dataset.fetch.fetch_corpus")("cg13", "out", mirror_of(Path.cwd()))


@case("score", "gold predicted")
def score():
    eventlang.score("gold", "predicted")


@case("score --text", "sentences.txt rewritten.txt")
def score_text():
    eventlang.scoring.score_text_files("sentences.txt", "rewritten.txt")


@case("roundtrip", "gold")
def roundtrip():
    load("run.roundtrip.roundtrip")("gold")


@case("show", "gold --out out.html")
def show():
    load("run.show.show")(eventlang.read_documents("gold"), "out.html")


@case("show --gold", "gold predicted --out out.html")
def show_errors():
    load("run.show.show")(load("run.show.compare")("gold", "predicted"), "out.html")


@case("grammar", "--schema schema.toml --file sentence.txt --to llguidance")
def grammar():
    text = Path("sentence.txt").read_text(encoding="utf-8")
    schema = eventlang.Schema.load("schema.toml")
    load("constraint.export.export_grammar")("llguidance", schema, text)


@case("kg build", "gold --out out.graphml")
def build_graph():
    graph = eventlang.kg.build_graph(eventlang.read_documents("gold"))
    eventlang.kg.write_graph(graph, "out.graphml")


@case("kg embed", "gold --out out.json")
def embed():
    triples = eventlang.kg.count_triples(eventlang.read_documents("gold"))
    eventlang.kg.embed(triples).save("out.json")


@case("kg evaluate", "gold --model simple", (10, *DOCUMENTS[1:]))
def evaluate():
    split = eventlang.kg.split_triples(eventlang.read_documents("gold"))
    eventlang.kg.compare_models(split.train, split.test, ["simple"])


@case("train", "--train gold --epochs 1 --holdout 0 --out out", MODEL_DOCUMENTS)
def train():
    settings = load("training.settings.TrainSettings")(epochs=1, holdout=0)
    load("run.train.train")("gold", "out", settings)


def extract_with(model):
    with eventlang.Extractor.load(model) as extractor:
        eventlang.write_documents(extractor.stream(eventlang.read_documents("gold")), "out.jsonl")


@case("extract extractor", "gold --out out.jsonl", MODEL_DOCUMENTS, "extractor")
def extract():
    extract_with("extractor")


@case("extract pipeline", "gold --out out.jsonl", MODEL_DOCUMENTS, "pipeline")
def extract_by_pipeline():
    extract_with("pipeline")


@case("verbalize", "verbalizer events.txt", MODEL_DOCUMENTS, "verbalizer")
def verbalize():
    write_lines(eventlang.Verbalizer.load("verbalizer").verbalize(graphs_in("events.txt")))


@case("summarize", "summarizer gold", MODEL_DOCUMENTS, "summarizer")
def summarize():
    summarizer = load("run.summarizer.Summarizer").load("summarizer")
    write_lines(each.text for each in summarizer.summarize(eventlang.read_documents("gold")))


def draw_documents():
    """Documents with events, in a fixed random order. A smaller input is the start of a larger."""
    parts = [(name, part) for name in CORPORA for part in ("train", "devel")]
    documents = [
        replace(document, id=f"{name}-{document.id}")
        for name, part in parts
        for document in eventlang.read_documents(data_folder() / "corpora" / name / part)
    ]
    random.Random(0).shuffle(documents)
    # Many have no event, and the few that the models get should.
    head = [each for each in documents if each.events][: MODEL_DOCUMENTS[-1]]
    ids = {each.id for each in head}
    return head + [each for each in documents if each.id not in ids]


def predicted(document, rng):
    """A fifth of the outermost events are missing, and another fifth lack an argument."""
    events = [
        replace(event, arguments=event.arguments[:-1]) if luck < 0.4 else event
        for event in document.graph.roots()
        if (luck := rng.random()) >= 0.2
    ]
    graph = eventlang.EventGraph(events)
    return eventlang.Document.from_graph(document.id, document.text, graph, document.given_entities)


def write_inputs(documents):
    rng = random.Random(0)
    eventlang.write_documents(documents, "gold", "standoff")
    eventlang.write_documents((predicted(each, rng) for each in documents), "predicted", "standoff")
    write_archive("gold", "cg13.tar.gz")
    eventlang.write_documents(documents, "rows.tsv")
    rows = list(load("records.read_records")("rows.tsv"))
    write_lines((row.graph().to_json() for row in rows), "graphs.jsonl")
    schema = load("run.infer.infer_schema")(load("run.inputs.find_inputs")("gold").checked())
    write_lines([schema.to_toml()], "schema.toml")

    # These three have a line for each document.
    sentences = [row.text.split() for row in rows[: len(documents)]]
    write_lines(map(" ".join, sentences), "sentences.txt")
    rewritten = ([word for word in words if rng.random() > 0.2] for words in sentences)
    write_lines(map(" ".join, rewritten), "rewritten.txt")
    roots = (eventlang.EventGraph([root]) for each in documents for root in each.graph.roots()[:1])
    write_lines(map(eventlang.render, islice(roots, len(documents))), "events.txt")
    write_lines([" ".join(sentences[0])], "sentence.txt")


def prepare(folders):
    documents = draw_documents()
    for folder in folders:
        os.chdir(folder)
        write_inputs(documents[: int(folder.name)])


def clear_outputs(folder):
    for path in folder.glob("out*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def megabytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def time_calls(name, folders):
    """Sizes only grow, so the process's peak so far is that of the latest call."""
    figures = []
    for folder in (folders[0], *folders):
        os.chdir(folder)
        wall, cpu = time.perf_counter(), time.process_time()
        CASES[name].call()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        figures.append((wall, cpu, megabytes(resource.getrusage(resource.RUSAGE_SELF))))
        clear_outputs(folder)
    print(json.dumps(figures[1:]))


def time_command(arguments, folder):
    """Wall seconds, CPU seconds, and the megabytes of the largest process."""
    with tempfile.TemporaryFile("w+") as remarks:
        start = time.perf_counter()
        process = subprocess.Popen(
            [COMMAND, *shlex.split(arguments.format(mirror=mirror_of(folder)))],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=remarks,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        # A row's sentences are in its own corpus, which `overlap` reports as a finding.
        if process.returncode != arguments.startswith("dataset overlap"):
            remarks.seek(0)
            sys.exit(f"eventlang {arguments} exited with {process.returncode}:\n{remarks.read()}")
    clear_outputs(folder)
    return wall, usage.ru_utime + usage.ru_stime, megabytes(usage)


def in_new_process(step, folders):
    """A child starts with its parent's peak memory, so this process must never hold the data."""
    arguments = [sys.executable, __file__, "--step", step, *folders]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def measure(name, scratch, cpu_time):
    command, _, sizes, _ = CASES[name]
    folders = [scratch / str(size) for size in sizes]
    commands = [time_command(command, folder) for folder in folders]
    calls = json.loads(in_new_process(name, folders))
    cells = [
        f"{cpu if cpu_time else wall:.2f} / {peak:.0f}" for wall, cpu, peak in commands + calls
    ]
    return f"`{name}`", ", ".join(map(str, sizes)), *cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="COMMAND", help=f"of: {', '.join(CASES)}")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    for model in MODELS:
        parser.add_argument(f"--{model}", type=Path, metavar="DIR", help="a model folder")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        step, folders = options.step[0], list(map(Path, options.step[1:]))
        return prepare(folders) if step == "prepare" else time_calls(step, folders)

    if unknown := [name for name in options.names if name not in CASES]:
        parser.error(f"no such command: {', '.join(unknown)}")
    models = {name: path.resolve() for name in MODELS if (path := getattr(options, name))}
    names = []
    for name in options.names or CASES:
        if (model := CASES[name].model) in (None, *models):
            names.append(name)
        else:
            print(f"left out {name}, which needs --{model}", file=sys.stderr)

    data_folder()
    with tempfile.TemporaryDirectory() as scratch, serving(scratch):
        sizes = {size for name in names for size in CASES[name].sizes}
        folders = [Path(scratch, str(size)) for size in sizes]
        for folder in folders:
            folder.mkdir()
            for model, path in models.items():
                (folder / model).symlink_to(path)
        in_new_process("prepare", folders)
        print(f"Each cell is {'CPU ' * options.cpu_time}seconds / peak MB.\n")
        columns = [f"{way}, {size}" for way in ("Command", "Library") for size in ("S", "M", "L")]
        rows = (measure(name, Path(scratch), options.cpu_time) for name in names)
        return print_table(("Work", "Documents: S, M, L", *columns), rows)


if __name__ == "__main__":
    main()
