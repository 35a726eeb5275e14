"""A model made ready for decoding: encode sources, then score the next token of many rows."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from eventlang.engine.cache import CachedLayout, Pool
from eventlang.engine.packing import PackedLayout, pack
from eventlang.engine.ragged import Indices, Ragged
from eventlang.engine.stacks import stacks_of
from eventlang.engine.streamline import streamline, unchanged
from eventlang.training.pretrained import refuse_nan

_POOL_BYTES = {"cpu": 200 << 20, "cuda": 2 << 30}


class Row(NamedTuple):
    source_cells: Indices
    target_cells: Indices
    """The whole prefix. The last cells are those of `new_tokens`, still to be filled."""
    new_tokens: Sequence[int]
    candidates: Sequence[int]


class Stepper:
    """Takes the model over, and changes its layers in place."""

    def __init__(self, model: Any, half: bool, least_cells: int) -> None:
        self._stacks = stacks = stacks_of(model.eval().requires_grad_(False))
        self._input_table = model.get_input_embeddings().weight
        self._output_table = model.get_output_embeddings().weight
        streamline(stacks.encoder, half)
        streamline(stacks.decoder, half)

        # A source's keys and values are projected once, in `encode`; the layers get a stand-in.
        self._projections = []
        for attention, *names in stacks.cross_attentions():
            self._projections.append([getattr(attention, name) for name in names])
            for name in names:
                vars(attention)[name] = unchanged
        self._no_memory = torch.zeros(1, stacks.head_width, device=model.device)

        value_dtype = torch.bfloat16 if half else torch.float32
        width = len(self._projections) * stacks.heads * stacks.head_width
        budget = _POOL_BYTES[model.device.type]
        cells = max(least_cells, budget // (width * (4 + value_dtype.itemsize)))
        self.source_pool = Pool(stacks, cells, value_dtype)
        self.target_pool = Pool(stacks, cells, value_dtype)

    def encode(self, sources: Sequence[Sequence[int]]) -> list[Indices]:
        """Each source's cells, which the caller releases."""
        stacks, pool = self._stacks, self.source_pool
        packed = pack(sources, pool.device)
        embedded = self._input_table.index_select(0, packed.tokens)
        memory = stacks.encode(embedded, packed.positions, PackedLayout(stacks, packed))
        ends = list(accumulate(map(len, sources)))
        cells = pool.take(ends[-1])
        places = torch.from_numpy(cells).to(pool.device)
        for layer, projections in enumerate(self._projections):
            keys, values = (
                project(memory)[: len(cells)].view(len(cells), stacks.heads, -1).transpose(0, 1)
                for project in projections
            )
            pool.write(layer, places, keys, values)
        return np.split(cells, ends[:-1])

    def states(self, rows: Sequence[Row]) -> Tensor:
        """For each row, the vector from which its next token is scored."""
        device = self.target_pool.device
        tokens: list[int] = []
        sources, prefixes, last_tokens = [], [], []
        for source_cells, target_cells, new_tokens, _ in rows:
            for end in range(len(target_cells) - len(new_tokens), len(target_cells)):
                sources.append(source_cells)
                prefixes.append(target_cells[: end + 1])
            tokens += new_tokens
            last_tokens.append(len(tokens) - 1)
        layout = CachedLayout(self._stacks, self.source_pool, sources, self.target_pool, prefixes)
        embedded = self._input_table.index_select(0, torch.tensor(tokens, device=device))
        hidden = self._stacks.decode(embedded, layout.positions, self._no_memory, layout)
        return hidden[last_tokens]

    def step(self, rows: Sequence[Row]) -> list[list[float]]:
        """For each row, the probability of each of its candidates among them."""
        device = self.target_pool.device
        counts = [len(row.candidates) for row in rows]
        flat = np.fromiter(chain.from_iterable(row.candidates for row in rows), np.int64)
        candidates = Ragged(flat, np.array(counts), len(self._output_table), device)
        logits = candidates.dot(self.states(rows).float(), self._output_table)
        logits += self._stacks.logit_bias(candidates.rows)
        refuse_nan(logits)
        shares = candidates.softmax(logits).tolist()
        return [shares[end - n : end] for end, n in zip(accumulate(counts), counts, strict=True)]
