"""Verbalization of BioE2T rows: text metrics beside a baseline that lists the mentions, scores by
graph size, and how many negations and speculations survive the trip back through an extractor.
"""

import argparse
import random
import re
from statistics import fmean

from common import print_table

import eventlang
from eventlang.graph import Event
from eventlang.modifiers import NEGATED
from eventlang.records import read_records
from eventlang.scoring import score_text
from eventlang.training.stance import marked_modifiers

SIZES = {"1-2": range(3), "3": [3], "4": [4], "5-6": [5, 6], "7 or more": range(7, 10_000)}
MODEL_METRICS = {
    "metrics": ["bertscore", "bartscore"],
    "bert_model": "FacebookAI/roberta-base",
    "bart_model": "facebook/bart-base",
}
MODIFIERS = {"Negated": NEGATED, "Speculated": ("Speculation", "True")}


def sample(rows, count):
    return random.Random(0).sample(rows, count) if count and count < len(rows) else rows


def mention_list(graph):
    """Causes, then the trigger, then the other arguments: about the order of a sentence."""

    def words(node):
        if not isinstance(node, Event):
            return [node.text]
        before = [w for role, of in node.arguments if role == "Cause" for w in words(of)]
        after = [w for role, of in node.arguments if role != "Cause" for w in words(of)]
        return [*before, node.text, *after]

    return " ".join(dict.fromkeys(word for root in graph.roots() for word in words(root)))


def is_appended(graph, text, free_text):
    """Whether names were just put after a full stop, or after the unconstrained sentence."""
    names = sorted({node.text for node in graph.nodes()}, key=len, reverse=True)
    stem = free_text.rstrip(".")
    tails = [text[stop.end() :] for stop in re.finditer(r"\. ", text)]
    tails += [text[len(stem) :]] if text.startswith(stem) else []
    for tail in tails:
        rest, count = re.subn("|".join(map(re.escape, names)), "", tail)
        if count and not re.search(r"\w", rest):
            return True
    return False


def metrics_table(references, graphs, systems, with_models):
    scores = {name: score_text(references, texts, graphs=graphs) for name, texts in systems.items()}
    for name, texts in systems.items() if with_models else ():
        scores[name].scores.update(score_text(references, texts, **MODEL_METRICS).scores)
    names = list(next(iter(scores.values())).scores)
    print_table(
        ["System", *names, "exact", "words"],
        [
            (
                name,
                *(f"{scores[name].scores[metric]:.2f}" for metric in names),
                f"{100 * fmean(map(str.__eq__, texts, references, strict=True)):.1f}",
                f"{fmean(len(text.split()) for text in texts):.1f}",
            )
            for name, texts in systems.items()
        ],
    )


def size_table(references, graphs, texts):
    metrics = ["bleu", "rouge-l", "abstractness", "repetitiveness", "coverage"]
    table = []
    for label, sizes in SIZES.items():
        rows = zip(references, graphs, texts, strict=True)
        if group := [row for row in rows if len(list(row[1].nodes())) in sizes]:
            gold, sources, written = zip(*group, strict=True)
            scores = score_text(gold, written, graphs=sources, metrics=metrics).scores
            words = fmean(len(text.split()) for text in written)
            table.append((label, len(group), *(f"{x:.1f}" for x in (*scores.values(), words))))
    print_table(["Nodes", "Rows", *metrics, "words"], table)


def triggers_with(graph, modifier):
    return {event.text for event in graph.all_events() if modifier in marked_modifiers(event)}


def modifier_table(verbalizer, rows, count):
    """The last column shows what the extractor loses by itself."""
    table = []
    for label, modifier in MODIFIERS.items():
        chosen = sample([row for row in rows if triggers_with(row[0], modifier)], count)
        if not chosen:
            continue
        graphs, references = zip(*chosen, strict=True)
        beams = verbalizer.candidates(graphs)
        wanted = [triggers_with(graph, modifier) for graph in graphs]
        shares = []
        for texts in (map(likeliest, beams), (beam[0].text for beam in beams), references):
            found = [triggers_with(d.graph, modifier) for d in verbalizer.extractor.extract(texts)]
            kept = sum(map(len, map(set.intersection, wanted, found, strict=True)))
            shares.append(f"{100 * kept / sum(map(len, wanted)):.1f}")
        table.append((label, sum(map(len, wanted)), *shares))
    print_table(["Modifier survives, %", "Events", "Likeliest", "Ranked", "Reference"], table)


def likeliest_of(beam):
    return max(beam, key=lambda each: (not each.cut_short, each.log_probability))


def likeliest(beam):
    return likeliest_of(beam).text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder written by `eventlang train --task verbalize`")
    parser.add_argument("rows", help="a BioE2T file that the model was not trained on")
    parser.add_argument("--extractor", metavar="DIR", help="also rank by the trip back through it")
    parser.add_argument("--sample", type=int, default=400, help="rows to score; 0 for all")
    parser.add_argument("--modified", type=int, default=100, help="rows for each modifier; 0: all")
    parser.add_argument("--beams", type=int, default=4)
    parser.add_argument("--model-metrics", action="store_true", help="add BERTScore and BARTScore")
    options = parser.parse_args()

    rows = [(row.graph(), " ".join(row.sentences)) for row in read_records(options.rows)]
    graphs, references = zip(*sample(rows, options.sample), strict=True)
    verbalizer = eventlang.Verbalizer.load(options.model, beams=options.beams)
    free = verbalizer.verbalize(graphs, faithful=False)
    if options.extractor:
        verbalizer.extractor = eventlang.Extractor.load(options.extractor)
    beams = verbalizer.candidates(graphs)
    faithful = list(map(likeliest, beams))
    systems = {
        "List of mentions": list(map(mention_list, graphs)),
        "Unconstrained": free,
        "Faithful (the default)": faithful,
    }
    if options.extractor:
        systems["Faithful, ranked"] = [beam[0].text for beam in beams]

    print(f"{len(graphs):,} of {len(rows):,} rows, beam {options.beams}\n")
    metrics_table(references, graphs, systems, options.model_metrics)
    print(
        f"\nFaithful sentences with names merely appended: "
        f"{sum(map(is_appended, graphs, faithful, free, strict=True))}; "
        f"cut short: {sum(likeliest_of(beam).cut_short for beam in beams)}\n"
    )
    size_table(references, graphs, faithful)
    if options.extractor:
        print(
            f"\nMean round-trip score: {fmean(likeliest_of(b).round_trip for b in beams):.1f} "
            f"for the likeliest, {fmean(beam[0].round_trip for beam in beams):.1f} ranked\n"
        )
        modifier_table(verbalizer, rows, options.modified)


if __name__ == "__main__":
    main()
