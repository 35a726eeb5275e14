"""Train briefly on the first rows of BioT2E's validation file, then count the valid outputs of
stock generate on the rest, with the constraint and without it.
"""

import argparse
import csv
import tempfile
import warnings
from pathlib import Path

import torch
import transformers as hf
from common import data_folder, print_table

import eventlang
from eventlang.model import EventConstraint
from eventlang.run.train import train
from eventlang.training.hardware import uses_bf16
from eventlang.training.settings import TrainSettings

BUDGET = 200
BATCH_SIZE = 16


def train_on(rows, folder, base, minutes):
    with open(folder / "rows.tsv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    settings = TrainSettings(base=base, notation="brackets", max_minutes=minutes, holdout=0)
    train(folder / "rows.tsv", folder / "model", settings)
    return folder / "model"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default="google-t5/t5-small")
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--test-rows", type=int, default=200)
    options = parser.parse_args()
    hf.utils.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "max_new_tokens cut")

    path = data_folder() / "linearized/biot2e-validation.tsv"
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    texts = sorted((text for text, _ in rows[-options.test_rows :]), key=len)
    with tempfile.TemporaryDirectory() as scratch:
        folder = train_on(rows[: -options.test_rows], Path(scratch), options.base, options.minutes)
        dtype = torch.bfloat16 if uses_bf16("auto", torch.device("cpu")) else torch.float32
        model = hf.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=dtype)
        tokenizer = hf.AutoTokenizer.from_pretrained(folder)
        schema = eventlang.Schema.load(folder / "schema.toml")
    constraint = EventConstraint(tokenizer, schema)

    outputs = {"constrained": [], "unconstrained": []}
    for start in range(0, len(texts), BATCH_SIZE):
        batch = texts[start : start + BATCH_SIZE]
        inputs = tokenizer(batch, return_tensors="pt", padding=True)
        tokens = model.generate(
            **inputs, **constraint.generate_arguments(batch, max_new_tokens=BUDGET)
        )
        graphs = map(constraint.decode, tokens, batch, strict=True)
        outputs["constrained"] += [eventlang.render(graph, schema=schema) for graph in graphs]
        tokens = model.generate(**inputs, max_new_tokens=BUDGET)
        outputs["unconstrained"] += tokenizer.batch_decode(tokens, skip_special_tokens=True)

    table = []
    for name, strings in outputs.items():
        # Valid: it parses, obeys the schema, and has every span in its sentence.
        valid = [
            not eventlang.validate(string, schema, text)
            for string, text in zip(strings, texts, strict=True)
        ]
        filled = [
            ok for ok, s in zip(valid, strings, strict=True) if s.strip() not in ("ND", "NA", "")
        ]
        shares = (
            sum(valid) / len(valid),
            len(filled) / len(valid),
            sum(filled) / max(1, len(filled)),
        )
        table.append((name, *(f"{share:.1%}" for share in shares)))
    print_table(["Decoding", "Valid", "Non-empty", "Valid among the non-empty"], table)


if __name__ == "__main__":
    main()
