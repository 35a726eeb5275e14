"""A model's F1 on devel sets, with 95% intervals over documents, and precision against confidence.

Each corpus is extracted under the schema of its name.
"""

import argparse
import time
from pathlib import Path

from common import data_folder, print_table

import eventlang
from eventlang.scoring import bootstrap
from eventlang.training.backend import Prediction

THRESHOLDS = (0.5, 0.7, 0.9)


def with_interval(score):
    low, high = bootstrap(score).f1
    return f"{score.total.f1:.2f} ({low:.1f} to {high:.1f})"


def micro_and_macro(table):
    return f"{table.total.f1:.1f} / {table.macro.f1:.1f}"


def above(threshold, document):
    """What `--threshold` would have left of an extracted document."""
    confidences = {document.event_nodes[each.id]: each.confidence for each in document.events}
    kept = Prediction(document.graph, confidences).reaching(threshold)
    graph, given = eventlang.EventGraph(kept), document.given_entities
    return eventlang.Document.from_graph(document.id, document.text, graph, given, kept)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpora", nargs="*", default=["cg13"])
    parser.add_argument("--given-entities", action="store_true", help="add rows with them given")
    parser.add_argument("--threshold", type=float, help="in place of the model's own")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    rows, curve = [], []
    for name in options.corpora:
        gold = list(eventlang.read_documents(data_folder() / "corpora" / name / "devel"))
        schema = eventlang.Schema.load(name)
        with eventlang.Extractor.load(options.model, schema=name, jobs=options.jobs) as extractor:
            for given in [False, True][: 1 + options.given_entities]:
                counts, start = [], time.perf_counter()
                found = list(
                    extractor.stream(
                        gold,
                        given_entities=given,
                        threshold=options.threshold,
                        progress=lambda _, n, c=counts: c.append(n),
                    )
                )
                rate = sum(counts) / (time.perf_counter() - start)
                score = eventlang.score(gold, found, task=name)
                by_text = eventlang.score(gold, found, offset_free=True)
                valid = [
                    sum(not s.check(d.graph) for d in found) for s in (extractor.schema, schema)
                ]
                rows.append(
                    (
                        name,
                        "given" if given else "found",
                        *map(with_interval, (score, by_text)),
                        *map(micro_and_macro, (score.events, score.triggers, score.arguments)),
                        f"{valid[0]}, {valid[1]} of {len(found)}",
                        f"{rate:.0f}",
                    )
                )
                if not curve:
                    used = extractor.threshold if options.threshold is None else options.threshold
                    uncut = extractor.extract(gold, threshold=0)
                    curve = [(f"{used} (as above)", score.total)] + [
                        (p, eventlang.score(gold, [above(p, d) for d in uncut], task=name).total)
                        for p in THRESHOLDS
                    ]
    header = ["Corpus", "Entities", "Primary F1", "Offset-free F1"]
    header += [f"{part}, micro / macro" for part in ("Events", "Triggers", "Arguments")]
    print_table([*header, "Valid: own schema, built-in", "Sentences/s"], rows)
    print(f"\n{options.corpora[0]}, entities found:\n")
    print_table(
        ["Threshold", "Precision", "Recall", "F1"],
        [(p, f"{c.precision:.1f}", f"{c.recall:.1f}", f"{c.f1:.1f}") for p, c in curve],
    )


if __name__ == "__main__":
    main()
