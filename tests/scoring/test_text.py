import math
import shutil

import pytest

from eventlang import EventlangError, parse
from eventlang.scoring import score_text, score_text_files

REFERENCE = "Aax binds Bex in resting cells ."
OTHER = "Cyx blocks the growth of cells ."


def test_abstractness_repetitiveness_and_coverage():
    graph = parse("[binds | Binding][Aax | Protein | Theme = binds][Be | Protein | Theme = binds]")
    metrics = ["abstractness", "repetitiveness", "coverage"]
    result = score_text([REFERENCE], ["aax binds binds Bex, then"], graphs=[graph], metrics=metrics)
    assert list(result.scores.values()) == pytest.approx([20, 1, 200 / 3])


def test_choice_within_a_beam(tmp_path):
    (tmp_path / "gold.txt").write_bytes(f"\ufeff{REFERENCE}\r\n".encode())
    (tmp_path / "got.txt").write_text(f"{OTHER}\n{REFERENCE}\n")
    files = tmp_path / "gold.txt", tmp_path / "got.txt"
    result = score_text_files(*files, beam=2, metrics=["bleu", "abstractness"])
    assert result.scores["bleu"] < 20
    assert result.best_scores == {"bleu": pytest.approx(100)}
    with pytest.raises(EventlangError, match="must be equal"):
        score_text_files(*files)


def test_meteor_says_which_variant_it_is(monkeypatch):
    pytest.importorskip("nltk")
    from eventlang.scoring import text_metrics

    monkeypatch.setattr(text_metrics, "_wordnet", lambda: None)
    result = score_text(["Aax binds cells"], ["Aax binding cell"])
    assert result.scores["meteor-no-wordnet"] == pytest.approx(100 * (1 - 0.5 / 27))
    assert "meteor" not in result.scores
    assert "meteor-no-wordnet:exact+stem," in result.signature
    with pytest.raises(EventlangError, match="needs WordNet"):
        score_text([REFERENCE], [OTHER], metrics=["meteor"])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted({*REFERENCE.split(), *OTHER.split()})]
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>")
    transformers.set_seed(0)
    bert = transformers.BertConfig(
        vocab_size=len(words), hidden_size=16, num_hidden_layers=2, num_attention_heads=2
    )
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
    bart = transformers.BartConfig(vocab_size=len(words), d_model=16, init_std=0.3, **sizes)
    built = {
        "bert": transformers.BertModel(bert),
        "bart": transformers.BartForConditionalGeneration(bart).eval(),
    }
    folder = tmp_path_factory.mktemp("models")
    for name, model in built.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder, tokenizer, built


def test_bertscore(models):
    def bertscore(*predictions):
        options = {"metrics": ["bertscore"], "bert_model": str(models[0] / "bert")}
        return score_text([REFERENCE] * len(predictions), predictions, **options).scores[
            "bertscore"
        ]

    assert bertscore(REFERENCE) == pytest.approx(100, abs=1e-3)
    assert bertscore("") == 0
    short, other = bertscore("Aax binds"), bertscore(OTHER)
    assert 0 < other < 99
    assert bertscore("Aax binds", OTHER) == pytest.approx((short + other) / 2, abs=1e-3)


def test_bartscore_is_the_models_own_loss(models):
    folder, tokenizer, built = models

    def loss(source, target):
        source, target = (
            tokenizer(text, return_tensors="pt").input_ids for text in (source, target)
        )
        return built["bart"](input_ids=source, labels=target).loss.item()

    predictions = ["Aax binds", OTHER]
    expected = -math.fsum(loss(REFERENCE, p) + loss(p, REFERENCE) for p in predictions) / 4
    result = score_text(
        [REFERENCE] * 2, predictions, metrics=["bartscore"], bart_model=str(folder / "bart")
    )
    assert result.scores["bartscore"] == pytest.approx(expected, abs=1e-4)


def test_pickled_weights_are_refused(models, tmp_path):
    import torch

    _, tokenizer, built = models
    tokenizer.save_pretrained(tmp_path)
    built["bert"].config.save_pretrained(tmp_path)
    torch.save(built["bert"].state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(EventlangError, match="safetensors"):
        score_text([REFERENCE], [OTHER], metrics=["bertscore"], bert_model=str(tmp_path))


def test_loading_a_model_prints_nothing(models, capfd):
    from transformers.utils import logging

    logging.enable_progress_bar()
    score_text([REFERENCE], [OTHER], metrics=["bertscore"], bert_model=str(models[0] / "bert"))
    assert capfd.readouterr() == ("", "")
    assert logging.is_progress_bar_enabled()


@pytest.mark.parametrize(
    ("file", "old", "words"),
    [
        ("tokenizer_config.json", b'"pad_token"', "no padding token"),
        ("model.safetensors", b"{", "cannot load the model"),
    ],
)
def test_an_unusable_model_is_refused(models, tmp_path, file, old, words):
    folder = shutil.copytree(models[0] / "bert", tmp_path / "bert")
    (folder / file).write_bytes((folder / file).read_bytes().replace(old, b'"other"', 1))
    with pytest.raises(EventlangError, match=words):
        score_text([REFERENCE], [OTHER], metrics=["bertscore"], bert_model=str(folder))
