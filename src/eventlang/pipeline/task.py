"""Tagging and linking as a task for the training loop."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from eventlang.pipeline.backend import PipelineBackend
from eventlang.pipeline.layers import padded
from eventlang.pipeline.linker import Linking
from eventlang.pipeline.network import Network
from eventlang.pipeline.rows import TrainingRow
from eventlang.pipeline.words import Words
from eventlang.training.evaluation import MEASURE, try_held_out
from eventlang.training.examples import Example
from eventlang.training.loop import IGNORED, Task
from eventlang.training.manifest import Lesson
from eventlang.training.order import like_length_order
from eventlang.training.tuning import typical_size

# A hidden word must be tagged from its context, as an unseen name must.
_HIDDEN_WORDS = 0.08
_PART_TOKENS = {"cpu": 2048, "cuda": 16384}
_HEAD_STEP = 0.2
# Wider encoders need smaller steps.
_ENCODER_STEP_WIDTH = 256
_LEAST_SIZE, _MOST_SIZE = 0.01, 0.1


class PipelineTask(Task):
    measure = MEASURE

    def __init__(
        self,
        network: Network,
        tokenizer: Any,
        lessons: Mapping[str, Lesson],
        rows: Sequence[TrainingRow],
        held_out: Sequence[Example],
    ) -> None:
        super().__init__()
        self.network = network
        self.threshold = 0.0
        self._tokenizer, self._lessons = tokenizer, lessons
        self._rows, self._held_out = rows, held_out
        labels = network.heads.labels
        self._allowed = {name: labels.allowed_tags(each.schema) for name, each in lessons.items()}
        # Its gradient would cost as much as a few layers, and few of its rows are ever seen.
        network.encoder.get_input_embeddings().requires_grad_(False)
        if pooler := getattr(network.encoder, "pooler", None):
            pooler.requires_grad_(False)

    @property
    def size(self) -> int:
        return len(self._rows)

    def order(self, seed: int, skip: int, step_size: int) -> Iterator[int]:
        lengths = [len(row.words.tokens) for row in self._rows]
        return like_length_order(lengths, seed, skip, step_size)

    def step_scale(self, weight: Tensor) -> float:
        if any(weight is each for each in self.network.heads.parameters()):
            return _HEAD_STEP
        size = min(_MOST_SIZE, max(_LEAST_SIZE, typical_size(weight)))
        return size * _ENCODER_STEP_WIDTH / int(self.network.encoder.config.hidden_size)

    def parts(self, indices: Sequence[int]) -> list[tuple[list[int], float]]:
        longest = max(len(self._rows[index].words.tokens) for index in indices)
        size = _PART_TOKENS[self.network.encoder.device.type] // longest
        runs = [list(indices[start : start + size]) for start in range(0, len(indices), size)]
        return [(run, len(run) / len(indices)) for run in runs]

    def forward(self, indices: Sequence[int], rng: random.Random) -> Tensor:
        rows = [self._rows[index] for index in indices]
        heads = self.network.heads
        words, lengths = self.network([self._partly_hidden(row.words, rng) for row in rows])
        logits = heads.tag(words, lengths, [self._allowed[row.example.schema] for row in rows])
        # Every weight takes part in every step, as several processes and checkpoints need.
        loss = 0 * sum(weight.flatten()[0] for weight in heads.linker.parameters())
        for number, layer in enumerate(logits):
            tags = padded([r.tags[number] for r in rows], words.shape[1], IGNORED, words.device)
            loss = loss + cross_entropy(layer.flatten(0, 1), tags.flatten(), reduction="sum")
        if any(row.events for row in rows):
            linking = heads.linker(words, lengths, [row.candidates for row in rows])
            loss = loss + self._linking_loss(rows, linking)
        return torch.as_tensor(loss) / (10 * len(rows))

    def _partly_hidden(self, words: Words, rng: random.Random) -> Words:
        mask = self._tokenizer.mask_token_id
        if mask is None:
            return words
        return words._replace(
            tokens=[mask if rng.random() < _HIDDEN_WORDS else token for token in words.tokens]
        )

    def _linking_loss(self, rows: Sequence[TrainingRow], linking: Linking) -> Tensor:
        """Of the roles, of which links share an event, and of the events' modifiers."""
        device = linking.pairs.device
        roles: list[int] = []
        triggers: list[int] = []
        couples, together, modifiers, members = [], [], [], []
        trigger_count = 0
        for row in rows:
            start = len(roles)
            for (one, other), shared in row.couples.items():
                couples.append((start + one, row.roles[one], start + other, row.roles[other]))
                together.append(shared)
            for trigger, pairs, present in row.events:
                members += [(len(triggers), start + pair) for pair in pairs]
                triggers.append(trigger_count + trigger)
                modifiers.append(present)
            roles += row.roles
            trigger_count += row.candidates.trigger_count

        event, pair = torch.tensor(members, dtype=torch.long, device=device).view(-1, 2).T
        shares = linking.pair_modifiers[pair] / event.bincount()[event, None]
        modifier_logits = linking.trigger_modifiers[triggers].index_add(0, event, shares)
        couple_logits = self.network.heads.linker.same_event(linking, couples)
        expected = torch.tensor(roles, dtype=torch.long, device=device)
        loss = cross_entropy(linking.role_logits, expected, reduction="sum")
        for logits, truth in (couple_logits, together), (modifier_logits, modifiers):
            loss = loss + binary_cross_entropy_with_logits(
                logits, logits.new_tensor(truth), reduction="sum"
            )
        return loss

    def evaluate(self) -> tuple[float, int] | None:
        def backend_for(name: str) -> PipelineBackend:
            return PipelineBackend(self.network, self._tokenizer, self._lessons[name])

        self.eval()
        trial = try_held_out(self._held_out, backend_for)
        # cuDNN's LSTM has no backward pass in evaluation mode.
        self.train()
        if not trial:
            return None
        self.threshold = trial.best_threshold()
        return trial.score(self.threshold)
