import math
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
import transformers as hf
from click.testing import CliRunner
from safetensors.torch import load_file, save_file

import eventlang
from eventlang.cli.main import main
from eventlang.diagnostics import EventlangError
from eventlang.model import task
from eventlang.run.train import train
from eventlang.training.checkpoint import Checkpoint
from eventlang.training.settings import TrainSettings

HEADER = "event_mention\tevent\n"
BINDING = "Vorlin binds Quell.\t[binds | Binding][Vorlin | Protein | Theme = binds]\n"
GROWTH = "Tumours grow.\t[grow | Growth][Tumours | Cancer | Theme = grow]\n"
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.fixture
def rows(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text(HEADER + "".join(lines), "utf-8")
        return tmp_path / name

    return write


def quick(base, **changes):
    return TrainSettings(**{"base": str(base), "epochs": 2, "batch_size": 4} | changes)


def strings(document):
    return eventlang.render(document.graph.without_offsets())


def test_a_model_learns_its_corpus(tiny_model, example_corpus):
    gold = list(eventlang.read_documents(example_corpus))
    predicted = eventlang.Extractor.load(tiny_model).extract(gold)
    assert eventlang.score(gold, predicted).total.f1 > 80
    card = (tiny_model / "README.md").read_text("utf-8")
    assert "| corpus | corpus |" in card
    assert str(tiny_model.parents[1]) not in card


@pytest.mark.parametrize("notation", ["compact", "brackets"])
@pytest.mark.parametrize("family", ["t5", "bart"])
def test_each_corpus_is_learnt_under_its_own_schema(tiny_bases, rows, tmp_path, family, notation):
    corpora = [rows("proteins.tsv", BINDING), rows("tumours.tsv", GROWTH)]
    settings = quick(
        tiny_bases[family], notation=notation, epochs=90, batch_size=2, learning_rate=0.1, dropout=0
    )
    train(corpora, tmp_path / "model", settings)
    for schema, row in [(None, BINDING), ("tumours", GROWTH)]:
        text, events = row.strip().split("\t")
        extractor = eventlang.Extractor.load(tmp_path / "model", schema=schema)
        assert len(extractor.schema.events) == 1
        assert strings(extractor.extract([text])[0]) == events


def test_long_rows_are_left_out_whole_and_counted(tiny_bases, rows, tmp_path):
    absent = BINDING.replace("Vorlin binds", "It binds")
    corpus = rows("rows.tsv", BINDING, "word " * 600 + BINDING, absent)
    report = train(corpus, tmp_path / "model", quick(tiny_bases["t5"]))
    assert (report.train_sentences, report.train_events) == (2, 1)
    assert report.left_out == {
        "sentences of over 512 tokens": 1,
        "events with a split or absent mention, or outside the schema": 1,
    }
    assert "over 512 tokens: 1" in (tmp_path / "model/README.md").read_text("utf-8")


@pytest.mark.parametrize("device", DEVICES[-1:])
def test_a_resumed_run_ends_as_an_unbroken_one(
    tiny_bases, example_corpus, tmp_path, monkeypatch, device
):
    settings = quick(tiny_bases["t5"], epochs=4, holdout=0.3, device=device)
    whole = train(example_corpus, tmp_path / "whole", settings)
    assert whole.scores

    save = Checkpoint.save

    def save_and_die(self, state, *rest):
        save(self, state, *rest)
        if state.scores:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_die)
        train(example_corpus, tmp_path / "broken", settings)
    assert not (tmp_path / "broken").exists()
    with pytest.raises(EventlangError, match="add --resume"):
        train(example_corpus, tmp_path / "broken", settings)
    with pytest.raises(EventlangError, match="other data, settings"):
        train(example_corpus, tmp_path / "broken", quick(tiny_bases["t5"]), resume=True)

    said = []
    resumed = train(example_corpus, tmp_path / "broken", settings, resume=True, say=said.append)
    assert any(line.startswith("resuming after step") for line in said)
    assert resumed.steps == whole.steps
    assert not (tmp_path / "broken.checkpoint").exists()
    torch.testing.assert_close(
        *(load_file(tmp_path / name / "model.safetensors") for name in ("whole", "broken"))
    )


def test_an_output_table_of_its_own_survives_new_labels(tiny_bases, rows, tmp_path):
    base = shutil.copytree(tiny_bases["t5"], tmp_path / "flan")
    weights = load_file(base / "model.safetensors")
    weights["lm_head.weight"] = torch.randn_like(weights["shared.weight"])
    save_file(weights, base / "model.safetensors")
    train(rows("rows.tsv", GROWTH), tmp_path / "model", quick(base), schemas="cg13")

    model = hf.AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "model")
    assert model.config.vocab_size > len(weights["shared.weight"])
    assert model.config.scale_decoder_outputs
    words = slice(2, 32_000)
    assert torch.equal(model.lm_head.weight[words], weights["lm_head.weight"][words])
    for stack in (model.encoder, model.decoder):
        assert torch.equal(stack.embed_tokens.weight[words], weights["shared.weight"][words])


def test_a_log_shows_progress(tiny_bases, rows, tmp_path, monkeypatch):
    monkeypatch.setattr("eventlang.training.loop._LOG_SECONDS", 0)
    said = []
    settings = quick(tiny_bases["t5"], batch_size=1)
    train(rows("rows.tsv", BINDING), tmp_path / "model", settings, say=said.append)
    assert [line.partition(", loss")[0] for line in said[1:3]] == [
        "training 50%: epoch 1.0",
        "training 100%: epoch 2.0",
    ]


@pytest.mark.parametrize("other", ["devel.tsv", "biot2e-validation.tsv", "Test_1.tsv"])
def test_a_folder_with_a_scoring_set_is_refused(rows, tmp_path, other):
    rows("biot2e-train.tsv", BINDING), rows(other, GROWTH)
    with pytest.raises(EventlangError, match=f"also holds {other}.*biot2e-train.tsv"):
        train(tmp_path, tmp_path / "model")


def test_the_card_shows_that_devel_was_trained_on(tiny_bases, rows, tmp_path):
    (tmp_path / "mine").mkdir()
    corpora = [rows("mine/train.tsv", BINDING), rows("mine/devel.tsv", BINDING)]
    report = train(corpora, tmp_path / "model", quick(tiny_bases["t5"]))
    assert report.corpora == [("mine/train", "mine", 1), ("mine/devel", "mine", 1)]


def test_rows_are_read_with_the_modifiers_of_their_schema(tiny_bases, rows, tmp_path):
    schema = eventlang.Schema.infer([eventlang.parse(BINDING.split("\t")[1])])
    path = tmp_path / "mine.toml"
    path.write_text(replace(schema, modifiers={"Speed": ("Fast", "Slow")}).to_toml(), "utf-8")
    corpus = rows("rows.tsv", BINDING.replace("Binding]", "Binding | Speed = Fast]"))
    report = train(corpus, tmp_path / "model", quick(tiny_bases["t5"]), schemas=path)
    assert (report.train_events, report.left_out) == (1, {})


def test_events_outside_the_schema_are_left_out_and_counted(tiny_bases, rows, tmp_path):
    corpus = rows("rows.tsv", BINDING, GROWTH)
    report = train(corpus, tmp_path / "model", quick(tiny_bases["t5"]), schemas="cg13")
    assert (report.train_events, sum(report.left_out.values())) == (1, 1)


def test_a_step_taken_in_parts_learns_the_same(tiny_bases, rows, tmp_path, monkeypatch):
    # Rows of one length and one vocabulary, so that only the split differs.
    row = "So cats bind dogs.\t[bind | Binding][cats | Protein | Theme = bind]\n"
    corpus = rows("rows.tsv", row, row.replace("[cats", "[dogs"))
    settings = quick(tiny_bases["t5"], epochs=6, batch_size=2, dropout=0, precision="fp32")
    train(corpus, tmp_path / "whole", settings)
    monkeypatch.setitem(task._PART_TOKENS, "cpu", 1)
    train(corpus, tmp_path / "parts", settings)
    weights = [load_file(tmp_path / name / "model.safetensors") for name in ("whole", "parts")]
    torch.testing.assert_close(*weights, atol=1e-3, rtol=1e-3)


def test_nan_loss_is_named_and_writes_no_model(tiny_bases, rows, tmp_path):
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(tiny_bases["t5"])
    model.encoder.final_layer_norm.weight.data[0] = math.nan
    model.save_pretrained(tmp_path / "base")
    hf.AutoTokenizer.from_pretrained(tiny_bases["t5"]).save_pretrained(tmp_path / "base")
    with pytest.raises(EventlangError, match=r"NaN.* at step 1"):
        train(rows("rows.tsv", BINDING), tmp_path / "model", quick(tmp_path / "base"))
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("--train empty.tsv --out model", 2, "empty.tsv has no text with events"),
        ("--train rows.tsv missing.tsv --out model", 2, "missing.tsv"),
        ("--train rows.tsv --out .", 2, "already holds files"),
        ("--train rows.tsv --out model --max-minutes 0", 2, "max minutes must be above 0"),
        ("--train rows.tsv --out model --schema ge11 cg13", 2, "2 schemas for 1 corpora"),
        ("--train cut.tsv --out model", 1, "cut.tsv:2"),
    ],
)
def test_the_command_refuses_clearly(rows, tmp_path, monkeypatch, arguments, code, message):
    rows("empty.tsv"), rows("rows.tsv", BINDING), rows("cut.tsv", BINDING[:-5] + "\n")
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["train", *arguments.split()])
    assert (result.exit_code, message in result.stderr) == (code, True), result.stderr


def test_two_processes_share_one_timed_run(tiny_bases, example_corpus, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Without MPI, accelerate starts several processes only under --multi_gpu, on CPUs too.
    launch = (
        "-m accelerate.commands.launch --multi_gpu --num_processes 2 "
        f"--main_process_ip 127.0.0.1 --main_process_port {port}"
    )
    job = ["-m", "eventlang", "train", "--train", example_corpus, "--base", tiny_bases["t5"]]
    job += ["--out", tmp_path / "model", "--max-minutes", "0.02", "--device", "cpu"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [sys.executable, *launch.split(), *job], env=environment, check=True, timeout=200
    )
    assert "2 x cpu" in (tmp_path / "model/README.md").read_text("utf-8")


def test_the_cpu_can_be_used_after_another_device(tiny_bases, example_corpus, tmp_path):
    script = f"""
from accelerate import Accelerator
from eventlang.run.train import train
from eventlang.training.settings import TrainSettings
assert Accelerator().device.type == "meta"
settings = TrainSettings(base={str(tiny_bases["t5"])!r}, steps=1, device="cpu")
train({str(example_corpus)!r}, "model", settings)
"""
    environment = os.environ | {"ACCELERATE_TORCH_DEVICE": "meta"}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, check=True)
    assert "1 x cpu" in (tmp_path / "model/README.md").read_text("utf-8")
