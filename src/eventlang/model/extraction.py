"""What a model is taught about extracting events."""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from eventlang.graph import Event, Node
from eventlang.model.backend import Seq2SeqBackend
from eventlang.model.network import Network, places_among
from eventlang.model.prompts import Prompter, covering
from eventlang.model.rows import TrainingRow, encode_row
from eventlang.model.task import Objective
from eventlang.training.evaluation import MEASURE, try_held_out
from eventlang.training.examples import Example
from eventlang.training.loop import IGNORED

_LABEL_SMOOTHING = 0.1
# Tagging teaches the encoder every entity, also those that are in no event.
_TAGGING_WEIGHT = 2.0
_MARKED_SHARE = 0.2
_COMMON_TOKENS = 500
_SAMPLED_TOKENS = 1000


class Extraction(Objective):
    measure = MEASURE

    def __init__(
        self,
        network: Network,
        prompters: Mapping[str, Prompter],
        labels: Sequence[int],
        rows: Sequence[TrainingRow],
        held_out: Sequence[Example],
    ) -> None:
        """`labels` are the notation's own tokens and EOS."""
        super().__init__(rows)
        self._prompters, self._held_out = prompters, held_out
        self.threshold = 0.0
        self._notation = next(iter(prompters.values())).notation
        self._labels = set(labels)
        if self._notation == "brackets":
            # Pieces of labels are each other's closest rivals, so they are always scored.
            uses = Counter(token for row in rows for token in set(row.target))
            self._labels |= {token for token, _ in uses.most_common(_COMMON_TOKENS)}

        schemas = [prompter.lesson.schema for prompter in prompters.values()]
        types = sorted({name for schema in schemas for name in (*schema.entities, *schema.events)})
        self._tags = {name: 2 * number + 1 for number, name in enumerate(types)}
        model = network.model
        self.tagger = nn.Linear(model.config.d_model, 2 * len(types) + 1, device=model.device)

    def forward(self, network: Network, rows: Sequence[TrainingRow], rng: random.Random) -> Tensor:
        rows = [self._maybe_marked(row, rng) for row in rows]
        device = network.model.device
        candidates, corrections = self._candidates(rows, network.model.config.vocab_size, rng)
        tokens = torch.tensor(candidates, device=device)

        memory, hidden, answers = network(rows)
        bias = torch.tensor(corrections, device=device) + network.stacks.logit_bias(tokens)
        logits = hidden.float() @ network.write_rows(tokens).T + bias
        expected = places_among(candidates, answers, device)
        loss = cross_entropy(logits, expected, label_smoothing=_LABEL_SMOOTHING)
        tags = [*chain.from_iterable(map(self._tags_of, rows))]
        tags += [IGNORED] * (len(memory) - len(tags))
        tagging = cross_entropy(self.tagger(memory.float()), torch.tensor(tags, device=device))
        return loss + _TAGGING_WEIGHT * tagging

    def _candidates(
        self, rows: Sequence[TrainingRow], vocabulary: int, rng: random.Random
    ) -> tuple[list[int], list[float]]:
        """The tokens to score, since all would cost more than the layers, and their logit shifts.

        The compact constraint allows nothing but labels and source tokens. A bracket model may
        run unconstrained, so a weighted sample stands for the rest of its vocabulary.
        """
        near = self._labels.union(*(row.prompt.tokens + row.target for row in rows))
        if self._notation == "compact":
            return sorted(near), [0.0] * len(near)
        drawn = rng.sample(range(vocabulary), min(vocabulary, _SAMPLED_TOKENS))
        far = [token for token in drawn if token not in near]
        shift = math.log(vocabulary / len(drawn))
        return [*sorted(near), *far], [0.0] * len(near) + [shift] * len(far)

    def _maybe_marked(self, row: TrainingRow, rng: random.Random) -> TrainingRow:
        prompter = self._prompters[row.example.schema]
        if prompter.lesson.given_types and rng.random() < _MARKED_SHARE:
            return encode_row(row.example, prompter, Counter(), marked=True) or row
        return row

    def _tags_of(self, row: TrainingRow) -> list[int]:
        tags = [0] * len(row.prompt.tokens)
        mentions: list[Node] = [*row.example.entities, *row.example.graph.all_events()]
        for mention in sorted(
            mentions, key=lambda each: (isinstance(each, Event), -len(each.text))
        ):
            if tag := self._tags.get(mention.type):
                for number, index in enumerate(covering(row.prompt.offsets, mention.offsets)):
                    tags[index] = tag + (number > 0)
        return tags

    def evaluate(self, network: Network) -> tuple[float, int] | None:
        def backend_for(name: str) -> Seq2SeqBackend:
            # An untrained model would otherwise ramble on to the full budget in every sentence.
            return Seq2SeqBackend(
                network.export(),
                self._prompters[name],
                half=network.half_precision,
                max_new_tokens=self.budget(),
            )

        trial = try_held_out(self._held_out, backend_for)
        if trial and self._notation == "compact":
            self.threshold = trial.compact_threshold()
        return trial.score() if trial else None
