"""Model folders: ours, other people's, and broken ones."""

import json
import shutil

import pytest
import torch
import transformers as hf

import eventlang
from eventlang.diagnostics import EventlangError
from eventlang.model import EventConstraint
from eventlang.run.loader import ModelLoader
from eventlang.training.backend import Passage


def load(folder, **options):
    return ModelLoader.of(folder, **options)(None)


def test_our_folder_runs_in_plain_transformers(tiny_model, example_corpus):
    text = next(iter(eventlang.read_documents(example_corpus))).text.splitlines()[0]
    tokenizer = hf.AutoTokenizer.from_pretrained(tiny_model)
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(tiny_model)
    schema = eventlang.Schema.load(tiny_model / "schema.toml")
    constraint = EventConstraint(tokenizer, schema, notation="compact")
    arguments = constraint.generate_arguments([text], max_new_tokens=512)
    (row,) = model.generate(**tokenizer([text], return_tensors="pt"), **arguments)

    (ours,) = load(tiny_model, precision="fp32").predict([Passage(text)])
    assert ours.graph.events
    assert constraint.decode(row, text) == ours.graph


def test_a_checkpoint_from_elsewhere_needs_a_schema(tiny_bases):
    with pytest.raises(EventlangError, match="name its schema with --schema"):
        load(tiny_bases["t5"])
    backend = load(tiny_bases["t5"], schema="ge11", prefix="extract: ")
    (found,) = backend.predict([Passage("Vorlin binds Quell.")])
    assert backend.prompter.notation == "brackets"
    assert backend.schema.check(found.graph) == []


def test_a_compact_model_refuses_labels_that_it_never_learnt(tiny_model):
    with pytest.raises(EventlangError, match=r"has not learnt .* own schemas \(corpus\)"):
        load(tiny_model, schema="cg13")


def edit_json(name, **changes):
    def edit(folder):
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | changes))

    return edit


def pickle_weights(folder):
    (folder / "model.safetensors").unlink()
    torch.save({}, folder / "pytorch_model.bin")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot load"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "cannot load"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "cannot load"),
        (lambda folder: (folder / "eventlang.json").write_text("[]"), "damaged"),
        (pickle_weights, "never loaded"),
        (edit_json("eventlang.json", format_version=2), "upgrade eventlang"),
        (edit_json("config.json", model_type="bert"), "use a T5 or BART"),
        (edit_json("config.json", num_layers=3), "lacks 8 of its weights"),
    ],
)
def test_a_wrong_folder_gets_a_clear_message(tiny_model, tmp_path, damage, message):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    damage(folder)
    with pytest.raises(EventlangError, match=message):
        load(folder)
