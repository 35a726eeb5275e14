"""T5 or BART made ready for training: what all of its tasks share."""

import copy
from collections.abc import Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from eventlang.engine.packing import PackedLayout, pack
from eventlang.engine.stacks import stacks_of, start_tokens
from eventlang.model.rows import TrainingRow
from eventlang.training.loop import IGNORED
from eventlang.training.tuning import TunedRows, set_dropout, typical_size

# New labels have further to go than pretrained weights, and a bias near zero must still move.
_LABEL_STEP = 6.0
_LEAST_STEP = 0.01


class Network(nn.Module):
    def __init__(self, model: Any, labels: Sequence[int], dropout: float, half: bool) -> None:
        """Of the embeddings, only those of `labels` learn."""
        super().__init__()
        self.model = model
        self.stacks = stacks_of(model)
        self.half_precision = half
        self._start = start_tokens(model)

        # The fused attention kernel gives no gradient for T5's position bias.
        for name, weight in model.named_parameters():
            weight.requires_grad_("relative_attention_bias" not in name)
        set_dropout(model, dropout, model.device)
        reading, writing = model.get_input_embeddings().weight, model.get_output_embeddings().weight
        self.read_rows = TunedRows(reading.requires_grad_(False), labels)
        self.write_rows = self.read_rows
        if writing is not reading:
            self.write_rows = TunedRows(writing.requires_grad_(False), labels)

    def step_scale(self, weight: Tensor) -> float:
        for rows in (self.read_rows, self.write_rows):
            if weight is rows.change:
                return _LABEL_STEP * rows.scale
        return max(_LEAST_STEP, typical_size(weight))

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.model.device.type, torch.bfloat16, enabled=self.half_precision)

    def forward(self, rows: Sequence[TrainingRow]) -> tuple[Tensor, Tensor, list[int]]:
        """The encoder's and the decoder's states, and the token that each of the latter wants."""
        device, stacks = self.model.device, self.stacks
        sources = pack([row.prompt.tokens for row in rows], device)
        inputs = pack([self._start + row.target[:-1] for row in rows], device)
        forced = [IGNORED] * (len(self._start) - 1)
        answers = [*chain.from_iterable(forced + row.target for row in rows)]
        answers += [IGNORED] * inputs.lengths[-1]
        layout = PackedLayout(stacks, sources, inputs)
        with self.autocast():
            memory = stacks.encode(self.read_rows(sources.tokens), sources.positions, layout)
            hidden = stacks.decode(self.read_rows(inputs.tokens), inputs.positions, memory, layout)
        return memory, hidden, answers

    def export(self) -> Any:
        """A copy of the model as trained so far."""
        model = copy.deepcopy(self.model)
        self.read_rows.add_to(model.get_input_embeddings().weight)
        if self.write_rows is not self.read_rows:
            self.write_rows.add_to(model.get_output_embeddings().weight)
        return model


def places_among(candidates: Sequence[int], answers: Sequence[int], device: torch.device) -> Tensor:
    """The targets for a loss that scores only `candidates`."""
    places = {token: place for place, token in enumerate(candidates)}
    return torch.tensor([places.get(token, IGNORED) for token in answers], device=device)
