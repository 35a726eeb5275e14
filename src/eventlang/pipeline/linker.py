"""The head that gives each pair of a trigger and a mention its role, or none.

The encoder reads a sentence once. A small BiLSTM then reads its words once for each trigger, told
where that trigger is and where the other mentions are.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import gelu

from eventlang.pipeline.fusion import GraphFusion
from eventlang.pipeline.labels import Labels
from eventlang.pipeline.layers import BiLSTM, averaging
from eventlang.pipeline.mentions import Mention
from eventlang.training.settings import Fusion

_WIDTH = 256
_REACH = 12
FORBIDDEN = -1e4


class Candidates(NamedTuple):
    """One sentence's mentions, and the pairs of them that the schema lets be linked."""

    mentions: Sequence[Mention]
    """Triggers first."""
    trigger_count: int
    pairs: list[tuple[int, int]]
    allowed: NDArray[np.bool_]
    """For each pair, by role."""

    @classmethod
    def of(
        cls, mentions: Sequence[Mention], labels: Labels, allowed_roles: NDArray[np.bool_]
    ) -> Candidates:
        mentions = sorted(mentions, key=lambda each: (not each.is_trigger, each.offsets, each.type))
        types = [labels.type_numbers[mention.type] for mention in mentions]
        triggers = sum(mention.is_trigger for mention in mentions)
        allowed = allowed_roles[types[:triggers]][:, types]
        possible = allowed[:, :, 1:].any(2) & ~np.eye(triggers, len(mentions), dtype=np.bool_)
        every_pair = product(range(triggers), range(len(mentions)))
        pairs = [pair for pair, kept in zip(every_pair, possible.flat, strict=True) if kept]
        return cls(mentions, triggers, pairs, allowed[possible])


class Linking(NamedTuple):
    """The triggers and the pairs of all sentences, end to end."""

    pairs: Tensor
    role_logits: Tensor
    trigger_modifiers: Tensor
    pair_modifiers: Tensor
    """An event's modifier logits are those of its trigger plus the mean over its pairs."""
    argument_places: Tensor


class Linker(nn.Module):
    def __init__(self, width: int, labels: Labels, fusion: Fusion, dropout: float) -> None:
        super().__init__()
        self._type_numbers = labels.type_numbers
        self.drop = nn.Dropout(2 * dropout if dropout < 0.25 else dropout)
        self.narrow = nn.Linear(width, _WIDTH)
        self.mention = nn.Linear(width, _WIDTH)
        self.types = _embedding(len(labels.types))
        self.distances = _embedding(2 * _REACH + 1)
        self.focus = nn.Linear(_WIDTH, _WIDTH)
        self.reader = BiLSTM(_WIDTH, _WIDTH)
        self.pair = nn.Linear(6 * _WIDTH, _WIDTH)
        self.fusion = GraphFusion(fusion, labels, _WIDTH)
        self.role_logits = nn.Linear(_WIDTH, len(labels.roles))
        # One spare output, because a schema may have no modifiers.
        self.trigger_modifiers = nn.Linear(3 * _WIDTH, len(labels.modifiers) + 1)
        self.pair_modifiers = nn.Linear(_WIDTH, len(labels.modifiers) + 1, bias=False)
        self.roles = _embedding(len(labels.roles))
        self.gaps = _embedding(_REACH + 1)
        self.together = nn.Sequential(
            nn.Linear(3 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1)
        )

    def forward(self, words: Tensor, lengths: Tensor, batch: Sequence[Candidates]) -> Linking:
        """`words` is (sentences, words, width). At least one sentence must have a trigger."""
        device = words.device
        mentions: list[tuple[int, int, int, int]] = []
        triggers: list[int] = []
        pairs = []
        for number, sentence in enumerate(batch):
            pairs += [(len(triggers) + t, len(mentions) + a) for t, a in sentence.pairs]
            triggers += range(len(mentions), len(mentions) + sentence.trigger_count)
            mentions += [
                (number, each.words[0], each.words[-1], self._type_numbers[each.type])
                for each in sentence.mentions
            ]
        homes, firsts, lasts, types = torch.tensor(mentions, device=device).T
        trigger = torch.tensor(triggers, device=device)
        row, argument = torch.tensor(pairs, dtype=torch.long, device=device).view(-1, 2).T

        spans = [mention.words for sentence in batch for mention in sentence.mentions]
        means = words.new_zeros(len(spans), *words.shape[:2])
        means[torch.arange(len(spans), device=device), homes] = averaging(
            spans, words.shape[1], device
        )
        means = means.flatten(1)
        typed = self.types(types)
        vectors = self.mention(means @ words.flatten(0, 1)) + typed
        marked = self.narrow(words) + ((means.T > 0).float() @ typed).view(*words.shape[:2], -1)

        places = torch.arange(words.shape[1], device=device)
        distances = places - places.clamp(firsts[trigger, None], lasts[trigger, None])
        view = marked[homes[trigger]] + self.distances(distances.clamp(-_REACH, _REACH) + _REACH)
        view = view + self.focus(vectors[trigger])[:, None]
        states = self.reader(self.drop(view), lengths[homes[trigger]])
        at_trigger = states[torch.arange(len(trigger), device=device), lasts[trigger]]

        head, tail = vectors[trigger[row]], vectors[argument]
        ends = states[row, firsts[argument]], states[row, lasts[argument]]
        features = torch.cat([*ends, at_trigger[row], head, tail, head * tail], -1)
        pair_types = types[trigger[row]], types[argument]
        hidden = gelu(self.pair(self.drop(features)) + self.fusion.features(*pair_types))
        hidden = self.drop(hidden)
        logits = self.role_logits(hidden) + self.fusion.scores(hidden, *pair_types)
        allowed = torch.from_numpy(np.concatenate([each.allowed for each in batch])).to(device)

        beyond = places >= lengths[homes[trigger], None]
        cues = states.masked_fill(beyond[..., None], -1.0).amax(1)
        context = self.drop(torch.cat([at_trigger, vectors[trigger], cues], -1))
        return Linking(
            hidden,
            logits.masked_fill(~allowed, FORBIDDEN),
            self.trigger_modifiers(context)[:, :-1],
            self.pair_modifiers(hidden)[:, :-1],
            lasts[argument],
        )

    def same_event(self, linking: Linking, couples: Sequence[tuple[int, int, int, int]]) -> Tensor:
        """Logits that two links of a trigger, each a pair and its role, belong to one event."""
        table = torch.tensor(couples, dtype=torch.long, device=linking.pairs.device).view(-1, 4)
        one, one_role, other, other_role = table.T
        left = linking.pairs[one] + self.roles(one_role)
        right = linking.pairs[other] + self.roles(other_role)
        gap = (linking.argument_places[one] - linking.argument_places[other]).abs()
        both = left + right + self.gaps(gap.clamp(max=_REACH))
        logits: Tensor = self.together(torch.cat([both, left * right, (left - right).abs()], -1))
        return logits[:, 0]


def _embedding(count: int) -> nn.Embedding:
    embedding = nn.Embedding(count, _WIDTH)
    nn.init.normal_(embedding.weight, std=0.3)
    return embedding
