"""The output layer over the whole vocabulary, for writing text."""

from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from typing import Any

import torch
from torch import Tensor, nn

from eventlang.engine.stepper import Row
from eventlang.engine.streamline import HalfLinear
from eventlang.training.pretrained import refuse_nan

Choices = dict[int, float]
"""Tokens with their log-probabilities."""

_BLOCK = 128
# A part's logits stay in the CPU's cache while they are read three times.
_PART_ROWS = {"cpu": 32, "cuda": 1 << 20}


class Head:
    def __init__(self, model: Any, allowed: Iterable[int], half: bool) -> None:
        """Other tokens than `allowed`, such as labels and `<unk>`, are never written."""
        table = model.get_output_embeddings().weight.detach()
        size = -(-len(table) // _BLOCK) * _BLOCK
        tokens = torch.tensor([each for each in allowed if each < len(table)], device=table.device)
        bias = table.new_full((size,), -1e30)
        own_bias = getattr(model, "final_logits_bias", None)
        bias[tokens] = 0.0 if own_bias is None else own_bias[0, tokens]
        linear = nn.Linear(table.shape[1], size, device="meta")
        padded = nn.functional.pad(table, (0, 0, 0, size - len(table)))
        linear.weight, linear.bias = (nn.Parameter(each, False) for each in (padded, bias))
        self._linear = HalfLinear(linear) if half else linear
        self._part_rows = _PART_ROWS[table.device.type]

    def choices(self, states: Tensor, rows: Sequence[Row], count: int) -> list[Choices]:
        """For each row, its `count` likeliest tokens and its candidates."""
        width = max(len(row.candidates) for row in rows)
        padded = [list(islice(cycle(row.candidates), width)) for row in rows]
        asked = torch.tensor(padded, device=states.device)
        choices: list[Choices] = []
        parts = (each.split(self._part_rows) for each in (self._linear(states), asked))
        for logits, candidates in zip(*parts, strict=True):
            scores = logits.log_softmax(1, dtype=torch.float32)
            tokens = torch.cat([_best(scores, count), candidates], 1)
            picked = scores.gather(1, tokens)
            refuse_nan(picked)
            choices += map(dict, map(zip, tokens.tolist(), picked.tolist(), strict=True))
        return choices


def _best(scores: Tensor, count: int) -> Tensor:
    """As `topk`, which is far slower on a long row: the best tokens lie in the best blocks."""
    blocks = scores.view(len(scores), -1, _BLOCK)
    chosen = blocks.amax(2).topk(min(count, blocks.shape[1])).indices
    within = blocks.gather(1, chosen[:, :, None].expand(-1, -1, _BLOCK)).flatten(1)
    places = within.topk(count).indices
    return chosen.gather(1, places // _BLOCK) * _BLOCK + places % _BLOCK
