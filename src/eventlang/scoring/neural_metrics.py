"""BERTScore (Zhang et al., 2020) and BARTScore (Yuan et al., 2021), on transformers alone."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

from eventlang.diagnostics import EventlangError
from eventlang.scoring.checkpoints import load_weights, quietly
from eventlang.scoring.text_metrics import Candidate, Metric

_BATCH = 16
_BERT_LAYERS = {("roberta", 24): 17, ("roberta", 12): 10, ("bert", 12): 9, ("distilbert", 6): 5}
"""The layer that BERTScore's authors use, by model type and depth. Others use their last."""


class _ModelMetric(Metric):
    def __init__(self, references: Sequence[str], name: str, loader: Any, **options: bool) -> None:
        super().__init__(references)
        self._name = name
        try:
            with quietly():
                self._tokenizer = AutoTokenizer.from_pretrained(
                    name, trust_remote_code=False, **options
                )
            model, missing = load_weights(loader, name, "eager")
        except Exception as error:
            # A damaged file can make the libraries raise nearly anything.
            reason = str(error).strip().partition("\n")[0]
            raise EventlangError(
                f"cannot load the model '{name}' (it needs safetensors weights): {reason}"
            ) from None
        if missing:
            raise EventlangError(f"the model '{name}' lacks weights, such as {missing[0]}")
        if self._tokenizer.pad_token is None:
            raise EventlangError(
                f"the model '{name}' has no padding token: name one like RoBERTa or BART"
            )
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        positions = getattr(model.config, "max_position_embeddings", 512)
        self._max_length = min(self._tokenizer.model_max_length, positions)

    def compute(self, candidates: list[Candidate]) -> Iterable[float]:
        # Sentences of like length share a batch, which saves padding.
        ordered = sorted(candidates, key=lambda candidate: len(candidate[1]))
        values: dict[Candidate, float] = {}
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            references = [self.references[row].strip() for row, _ in batch]
            with torch.inference_mode():
                found = list(self._compare(references, [text.strip() for _, text in batch]))
            values.update(zip(batch, found, strict=True))
        return [values[candidate] for candidate in candidates]

    @abstractmethod
    def _compare(self, references: list[str], predictions: list[str]) -> Iterable[float]:
        """A value for each pair of a batch."""

    def _encode(self, texts: list[str], **options: bool) -> Any:
        return self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=self._max_length,
            return_tensors="pt",
            **options,
        ).to(self._model.device)


class BertScore(_ModelMetric):
    """F1 of greedy cosine matching, times 100, without idf weights or baseline rescaling."""

    def __init__(self, references: Sequence[str], name: str) -> None:
        super().__init__(references, name, AutoModel, add_prefix_space=True)
        config = self._model.config
        if config.is_encoder_decoder:
            self._model = self._model.get_encoder()
        depth = config.num_hidden_layers
        self._layer = _BERT_LAYERS.get((config.model_type, depth), depth)

    def settings(self) -> dict[str, str]:
        return {"bertscore": f"{self._name},layer={self._layer},no-idf,max={self._max_length}"}

    def _compare(self, references: list[str], predictions: list[str]) -> Iterable[float]:
        for (gold, gold_words), (got, got_words) in zip(
            self._embed(references), self._embed(predictions), strict=True
        ):
            if not (gold_words.any() and got_words.any()):
                yield 0.0
                continue
            # Special tokens can be matched, but have no weight of their own.
            similarity = got @ gold.T
            precision = similarity.amax(dim=1)[got_words].mean()
            recall = similarity.amax(dim=0)[gold_words].mean()
            yield min(100.0, float(200 * precision * recall / (precision + recall)))

    def _embed(self, texts: list[str]) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """Each text's unit vectors, and which of them are not those of special tokens."""
        inputs = self._encode(texts, return_special_tokens_mask=True)
        special = inputs.pop("special_tokens_mask").bool()
        states = self._model(**inputs, output_hidden_states=True).hidden_states[self._layer]
        states = torch.nn.functional.normalize(states, dim=-1)
        for row, real in enumerate(inputs["attention_mask"].bool()):
            yield states[row][real], ~special[row][real]


class BartScore(_ModelMetric):
    """The mean log probability per token of each sentence given the other, averaged."""

    def __init__(self, references: Sequence[str], name: str) -> None:
        super().__init__(references, name, AutoModelForSeq2SeqLM)

    def settings(self) -> dict[str, str]:
        return {"bartscore": f"{self._name},both-directions,max={self._max_length}"}

    def _compare(self, references: list[str], predictions: list[str]) -> Iterable[float]:
        gold, got = self._encode(references), self._encode(predictions)
        return map(float, (self._likelihood(gold, got) + self._likelihood(got, gold)) / 2)

    def _likelihood(self, source: Any, target: Any) -> torch.Tensor:
        labels = target["input_ids"].masked_fill(target["attention_mask"] == 0, -100)
        logits = self._model(
            input_ids=source["input_ids"],
            attention_mask=source["attention_mask"],
            decoder_input_ids=self._model.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).logits
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), labels.flatten(), reduction="none"
        )
        mean: torch.Tensor = losses.view_as(labels).sum(dim=1) / target["attention_mask"].sum(dim=1)
        return -mean
