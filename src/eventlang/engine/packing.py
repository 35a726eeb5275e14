"""Whole sequences laid end to end, for the encoder and for training."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from eventlang.engine.stacks import Stacks

# The CPU's matrix library compiles and keeps a kernel for each shape, so shapes are kept few.
_LENGTH_STEP = 32
# Attention runs over a few sequences at a time. A CPU pays for each masked pair, a GPU per call.
_GROUP_TOKENS = {"cpu": 64, "cuda": 2048}


class Packed(NamedTuple):
    tokens: Tensor
    positions: Tensor
    lengths: list[int]
    """Of each sequence, and last of the filler that rounds the total up."""


def pack(sequences: Sequence[Sequence[int]], device: torch.device) -> Packed:
    filler = [0] * (_LENGTH_STEP - sum(map(len, sequences)) % _LENGTH_STEP)
    lengths = [*map(len, sequences), len(filler)]
    return Packed(
        torch.tensor([*chain.from_iterable(sequences), *filler], device=device),
        torch.tensor([*chain.from_iterable(map(range, lengths))], device=device),
        lengths,
    )


class _Blocks:
    """Attention in which each sequence's queries see only the keys of that sequence."""

    def __init__(
        self,
        queries: Packed,
        keys: Packed,
        bias: Callable[[Tensor], Tensor | None] = lambda _: None,
        causal: bool = False,
    ) -> None:
        self._query_sizes: list[int] = []
        self._key_sizes: list[int] = []
        limit = _GROUP_TOKENS[queries.tokens.device.type]
        for query_size, key_size in zip(queries.lengths, keys.lengths, strict=True):
            if self._key_sizes and (
                max(self._query_sizes[-1] + query_size, self._key_sizes[-1] + key_size) <= limit
            ):
                query_size += self._query_sizes.pop()
                key_size += self._key_sizes.pop()
            self._query_sizes.append(query_size)
            self._key_sizes.append(key_size)

        self._masks = []
        groups = queries.positions.split(self._query_sizes), keys.positions.split(self._key_sizes)
        for query_positions, key_positions in zip(*groups, strict=True):
            distances = key_positions - query_positions[:, None]
            hidden = (key_positions == 0).cumsum(0) != (query_positions == 0).cumsum(0)[:, None]
            if causal:
                hidden |= distances > 0
            mask = bias(distances)
            if mask is None:
                mask = torch.zeros(1, *distances.shape, device=distances.device)
            self._masks.append(mask.masked_fill(hidden, -torch.inf)[None])

    def attend(self, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        def groups(states: Tensor, sizes: list[int]) -> Sequence[Tensor]:
            # Splitting with tokens outermost keeps the backward pass to one plain copy.
            return [part.transpose(1, 2) for part in states.transpose(1, 2).float().split(sizes, 1)]

        parts = zip(
            groups(query, self._query_sizes),
            groups(key, self._key_sizes),
            groups(value, self._key_sizes),
            self._masks,
            strict=True,
        )
        with torch.autocast(query.device.type, enabled=False):
            outputs = [scaled_dot_product_attention(*part, scale=scale) for part in parts]
        return torch.cat([output.transpose(1, 2) for output in outputs], 1)


class PackedLayout:
    """For the encoder alone, or with `targets` for the decoder too."""

    def __init__(self, stacks: Stacks, sources: Packed, targets: Packed | None = None) -> None:
        self._encoder = _Blocks(sources, sources, partial(stacks.position_bias, stacks.encoder))
        if targets:
            bias = partial(stacks.position_bias, stacks.decoder)
            self._decoder = _Blocks(targets, targets, bias, causal=True)
            self._cross = _Blocks(targets, sources)

    def attend(self, layer: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if not layer.is_decoder:
            blocks = self._encoder
        else:
            blocks = self._decoder if layer.is_causal else self._cross
        return blocks.attend(query, key, value, layer.scaling)
