"""Keys and values in fixed pools of one-token cells.

A sequence is a list of cells, so rows of any age decode together, finished rows cost nothing
and beams share their prefixes without a copy.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from eventlang.engine.ragged import Indices, Ragged
from eventlang.engine.stacks import Stacks


class Pool:
    def __init__(self, stacks: Stacks, size: int, value_dtype: torch.dtype) -> None:
        self.device: torch.device = stacks.model.device
        self.size = size
        self._heads = stacks.heads
        self.release_all()
        shape = (len(stacks.cross_attentions()), stacks.heads, size, stacks.head_width)
        # The sparse product that scores keys exists in single precision only.
        self._keys = torch.empty(shape, device=self.device).unbind()
        self._values = torch.empty(shape, dtype=value_dtype, device=self.device).unbind()

    @property
    def free(self) -> int:
        return len(self._free)

    def take(self, count: int) -> Indices:
        return np.array([self._free.pop() for _ in range(count)])

    def release(self, cells: Sequence[int]) -> None:
        self._free += reversed(cells)

    def release_all(self) -> None:
        self._free = list(range(self.size))[::-1]

    def write(self, layer: int, cells: Tensor, keys: Tensor, values: Tensor) -> None:
        """Store (heads, tokens, width) states."""
        self._keys[layer].index_copy_(1, cells, keys.float())
        self._values[layer].index_copy_(1, cells, values.to(self._values[layer].dtype))

    def view(self, visible: Sequence[Indices]) -> Ragged:
        """Which cells each query sees, repeated for every head."""
        rows = np.concatenate(visible) + np.arange(self._heads)[:, None] * self.size
        counts = np.array([*map(len, visible)] * self._heads)
        return Ragged(rows.ravel(), counts, self._heads * self.size, self.device)

    def attend(self, layer: Any, query: Tensor, view: Ragged, bias: Tensor | None) -> Tensor:
        heads, tokens, width = query.shape
        keys = self._keys[layer.layer_idx].view(-1, width)
        values = self._values[layer.layer_idx].view(-1, width)
        scores = view.dot(query.float().reshape(-1, width), keys, layer.scaling)
        if bias is not None:
            scores += bias
        output = view.weighted_sum(view.softmax(scores), values)
        return output.view(1, heads, tokens, width).transpose(1, 2)


class CachedLayout:
    """One decoder step. Each token brings its source's cells and its prefix's, its own last."""

    def __init__(
        self,
        stacks: Stacks,
        source_pool: Pool,
        source_cells: Sequence[Indices],
        target_pool: Pool,
        target_cells: Sequence[Indices],
    ) -> None:
        self._source_pool, self._source_view = source_pool, source_pool.view(source_cells)
        self._target_pool, self._target_view = target_pool, target_pool.view(target_cells)
        device = target_pool.device
        self._new_cells = torch.tensor([int(cells[-1]) for cells in target_cells], device=device)
        counts = np.array([*map(len, target_cells)])
        self.positions = torch.from_numpy(counts - 1).to(device)
        distances = np.arange(1, counts.sum() + 1) - counts.cumsum().repeat(counts)
        bias = stacks.position_bias(stacks.decoder, torch.from_numpy(distances).to(device))
        self._bias = None if bias is None else bias.flatten()

    def attend(self, layer: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if not layer.is_causal:
            return self._source_pool.attend(layer, query[0], self._source_view, None)
        self._target_pool.write(layer.layer_idx, self._new_cells, key[0], value[0])
        return self._target_pool.attend(layer, query[0], self._target_view, self._bias)
