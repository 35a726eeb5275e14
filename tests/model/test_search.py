"""The decoding loop against stock generate."""

import copy
import math
from dataclasses import replace

import pytest
import torch

import eventlang
from eventlang.constraint import compact_tokens
from eventlang.diagnostics import EventlangError
from eventlang.engine import scheduler, stepper
from eventlang.model.backend import Seq2SeqBackend
from eventlang.model.loading import add_tokens, load_pretrained
from eventlang.model.prompts import Prompter
from eventlang.training.backend import Passage
from eventlang.training.manifest import Lesson

SCHEMA = eventlang.Schema.infer(
    [
        eventlang.parse(
            "[blocks | Regulation | Polarity = Negative][[binds | Binding | Theme = blocks]"
            "[Aa | Protein | Theme = binds][Bb | Protein | Theme2 = binds]]"
            "[Cc | Protein | Cause = blocks] [binds | Binding][Aa | Protein | Theme = binds]"
            " [blocks | Regulation][Aa | Protein | Theme = blocks]"
        )
    ]
)
TEXTS = [
    "Vorlin binds NF-κB.",
    "Loss of Tamsin blocks the binding of Vorlin to Vorlin, but not to Quell <1>.",
    "Quell",
    "",
    "Quell is made in large amounts when Tamsin is absent from the nucleus of resting cells.",
]
BUDGET = 60
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


def prepare(folder, notation):
    model, tokenizer = load_pretrained(folder)
    if notation == "compact":
        add_tokens(model, tokenizer, compact_tokens([SCHEMA]))
    # With no pull towards EOS or ND, an untrained model writes long outputs.
    ends = tokenizer.convert_tokens_to_ids(["</s>", "N", "ND", "NA", "▁N", "▁NA"])
    model.get_output_embeddings().weight.data[ends] = 0
    return model, tokenizer, Prompter(tokenizer, notation, Lesson(SCHEMA))


def predict(model, prompter, texts=TEXTS, **options):
    backend = Seq2SeqBackend(copy.deepcopy(model), prompter, max_new_tokens=BUDGET, **options)
    return backend.predict([Passage(text) for text in texts])


@pytest.mark.filterwarnings("ignore:max_new_tokens cut")
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("notation", ["compact", "brackets"])
@pytest.mark.parametrize("family", ["t5", "bart"])
def test_fp32_gives_the_graphs_of_stock_generate(tiny_bases, family, notation, device):
    model, tokenizer, prompter = prepare(tiny_bases[family], notation)
    model.to(device)
    prompts = {"input_ids": [prompter.prompt(text).tokens for text in TEXTS]}
    inputs = tokenizer.pad(prompts, return_tensors="pt").to(device)
    bos = {"forced_bos_token_id": tokenizer.bos_token_id} if family == "bart" else {}
    arguments = prompter.constraint.generate_arguments(TEXTS, BUDGET + len(bos)) | bos
    expected = list(
        map(prompter.constraint.decode, model.generate(**inputs, **arguments), TEXTS, strict=True)
    )
    assert any(graph.events for graph in expected)

    for batch_size in (2, 64):
        graphs = [each.graph for each in predict(model, prompter, batch_size=batch_size)]
        if notation == "brackets":
            graphs = [graph.without_offsets() for graph in graphs]
        assert graphs == expected


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("options", [{"beams": 3}, {"half": True}])
@pytest.mark.parametrize("notation", ["compact", "brackets"])
def test_output_is_valid_grounded_and_has_confidences(tiny_bases, notation, options, device):
    model, _, prompter = prepare(tiny_bases["bart"], notation)
    for text, found in zip(TEXTS, predict(model.to(device), prompter, **options), strict=True):
        assert SCHEMA.check(found.graph) == []
        for node in found.graph.nodes():
            assert [text[start:end] for start, end in node.offsets] == [node.text]
        assert all(0 < found.confidences[event] <= 1 for event in found.graph.all_events())


def test_beams_find_the_most_probable_output(tiny_bases):
    model, _, prompter = prepare(tiny_bases["t5"], "compact")

    class ThreeFreeTokens:
        def __init__(self, length=0):
            self.length, self.finished = length, length == 3

        def allowed(self):
            return [50, 60, 70, 80]

        def advance(self, token):
            return ThreeFreeTokens(self.length + 1)

    source, choices = prompter.prompt(TEXTS[1]).tokens, torch.tensor([50, 60, 70, 80])
    paths = torch.cartesian_prod(*[torch.arange(4)] * 3)
    logits = model(torch.tensor([source] * len(paths)), labels=choices[paths]).logits
    scores = logits[..., choices].log_softmax(-1).gather(2, paths[..., None]).sum((1, 2))

    backend = Seq2SeqBackend(model, prompter, beams=16)
    (best,) = backend._search.run([source], lambda _: ThreeFreeTokens())
    assert list(best.tokens) == choices[paths[scores.argmax()]].tolist()
    assert math.isclose(best.score, scores.max().item(), abs_tol=1e-4)


def test_a_full_cache_pauses_rows_and_changes_nothing(tiny_bases, monkeypatch):
    model, _, prompter = prepare(tiny_bases["t5"], "brackets")
    roomy = predict(model, prompter, TEXTS * 20)
    monkeypatch.setitem(stepper._POOL_BYTES, "cpu", 1)
    monkeypatch.setitem(scheduler._ENCODER_TOKENS, "cpu", 8192)
    tight = predict(model, prompter, TEXTS * 20, batch_size=1024)
    assert [each.graph for each in tight] == [each.graph for each in roomy]


def test_broken_weights_are_named(tiny_bases):
    model, _, prompter = prepare(tiny_bases["t5"], "compact")
    model.decoder.final_layer_norm.weight.data[0] = math.nan
    with pytest.raises(EventlangError, match="NaN"):
        predict(model, prompter)


@pytest.mark.parametrize("notation", ["compact", "brackets"])
def test_given_entities_are_marked_only_for_a_model_that_learnt_marks(tiny_bases, notation):
    _, tokenizer, plain = prepare(tiny_bases["t5"], notation)
    taught = Prompter(tokenizer, notation, replace(plain.lesson, given_types={"Protein"}))
    given = [eventlang.Entity("Vorlin", "Protein", ((0, 6),))]
    assert plain.prompt(TEXTS[0], given) == plain.prompt(TEXTS[0]) == taught.prompt(TEXTS[0])
    marked = tokenizer.decode(taught.prompt(TEXTS[0], given).tokens)
    assert (
        marked.index("[") < marked.index("Vorlin") < marked.index("Protein") < marked.index("binds")
    )
