"""T5's and BART's own layers, driven over a flat run of tokens with no padding.

Every layer but attention treats tokens alike, so sentences can lie end to end. A `Layout`
says which tokens see each other; transformers hands it the queries, keys and values.
"""

from abc import ABC, abstractmethod
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

_ATTENTION = "eventlang"


class Layout(Protocol):
    def attend(self, layer: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """From (1, heads, tokens, width) each, to (1, tokens, heads, width)."""


def _attend(
    layer: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, layout: Layout, **_: Any
) -> tuple[Tensor, None]:
    return layout.attend(layer, query, key, value), None


AttentionInterface.register(_ATTENTION, _attend)


class Stacks(ABC):
    """Takes the model over: its own `forward` and `generate` no longer work afterwards."""

    heads: int
    head_width: int

    def __init__(self, model: Any) -> None:
        self.model = model
        self.encoder = model.get_encoder()
        self.decoder = model.get_decoder()
        for stack in (self.encoder, self.decoder):
            stack.config._attn_implementation = _ATTENTION

    @abstractmethod
    def encode(self, embedded: Tensor, positions: Tensor, layout: Layout) -> Tensor:
        """From embedding rows, (tokens, width), to the encoder's output."""

    @abstractmethod
    def decode(self, embedded: Tensor, positions: Tensor, memory: Tensor, layout: Layout) -> Tensor:
        """To vectors whose product with an output embedding row is that token's logit."""

    @abstractmethod
    def cross_attentions(self) -> list[tuple[nn.Module, str, str]]:
        """Each layer's cross-attention, with the names of its key and value projections."""

    def position_bias(self, stack: Any, distances: Tensor) -> Tensor | None:
        """What attention adds for each key-minus-query distance, with heads as the first axis."""
        return None

    def logit_bias(self, tokens: Tensor) -> Tensor | float:
        return 0.0


class T5Stacks(Stacks):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        config = model.config
        self.heads, self.head_width = config.num_heads, config.d_kv
        self._output_scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
        # Training leaves the position bias as it is.
        self._biases = {stack: _bias_table(stack) for stack in (self.encoder, self.decoder)}

    def _run(self, stack: Any, embedded: Tensor, memory: Tensor | None, layout: Layout) -> Tensor:
        """As the blocks' own `forward`, less the wrappers that weigh on a step of few rows."""
        hidden = stack.dropout(embedded[None])
        for block in stack.block:
            own, *crossing, last = block.layer
            normed = own.layer_norm(hidden)
            hidden = hidden + own.dropout(self._attend(own.SelfAttention, normed, normed, layout))
            for cross in crossing:
                seen = self._attend(cross.EncDecAttention, cross.layer_norm(hidden), memory, layout)
                hidden = hidden + cross.dropout(seen)
            hidden = last.forward(hidden)
        output: Tensor = stack.dropout(stack.final_layer_norm(hidden))[0]
        return output

    def _attend(self, layer: Any, states: Tensor, seen: Any, layout: Layout) -> Any:
        query, key, value = (
            project(each).view(1, each.shape[1], -1, self.head_width).transpose(1, 2)
            for project, each in ((layer.q, states), (layer.k, seen), (layer.v, seen))
        )
        return layer.o(layout.attend(layer, query, key, value).flatten(2))

    def encode(self, embedded: Tensor, positions: Tensor, layout: Layout) -> Tensor:
        return self._run(self.encoder, embedded, None, layout)

    def decode(self, embedded: Tensor, positions: Tensor, memory: Tensor, layout: Layout) -> Tensor:
        scaled: Tensor = self._run(self.decoder, embedded, memory[None], layout)
        return scaled.mul(self._output_scale)

    def cross_attentions(self) -> list[tuple[nn.Module, str, str]]:
        return [(block.layer[1].EncDecAttention, "k", "v") for block in self.decoder.block]

    def position_bias(self, stack: Any, distances: Tensor) -> Tensor:
        table = self._biases[stack]
        reach = table.shape[1] // 2
        picked = table.index_select(1, distances.clamp(-reach, reach).flatten() + reach)
        return picked.view(-1, *distances.shape)


def _bias_table(stack: Any) -> Tensor:
    """T5's position bias for each distance within reach, from the most negative on."""
    attention = stack.block[0].layer[0].SelfAttention
    reach = attention.relative_attention_max_distance
    weight: Tensor = attention.relative_attention_bias.weight.detach()
    buckets = attention._relative_position_bucket(
        torch.arange(-reach, reach + 1, device=weight.device),
        bidirectional=not stack.is_decoder,
        num_buckets=attention.relative_attention_num_buckets,
        max_distance=reach,
    )
    return weight[buckets].T.contiguous()


class BartStacks(Stacks):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.heads = model.config.decoder_attention_heads
        self.head_width = model.config.d_model // self.heads

    @staticmethod
    def _embed(stack: Any, embedded: Tensor, positions: Tensor) -> Tensor:
        placed = embedded * getattr(stack.embed_tokens, "embed_scale", 1.0)
        placed = placed + stack.embed_positions(None, position_ids=positions)
        return nn.functional.dropout(
            stack.layernorm_embedding(placed), stack.dropout, stack.training
        )

    def encode(self, embedded: Tensor, positions: Tensor, layout: Layout) -> Tensor:
        hidden = self._embed(self.encoder, embedded, positions)
        for layer in self.encoder.layers:
            hidden = layer(hidden, None, layout=layout)
        return hidden[0]

    def decode(self, embedded: Tensor, positions: Tensor, memory: Tensor, layout: Layout) -> Tensor:
        hidden = self._embed(self.decoder, embedded, positions)
        for layer in self.decoder.layers:
            hidden = layer(hidden, None, memory[None], layout=layout)
        return hidden[0]

    def cross_attentions(self) -> list[tuple[nn.Module, str, str]]:
        return [(layer.encoder_attn, "k_proj", "v_proj") for layer in self.decoder.layers]

    def logit_bias(self, tokens: Tensor) -> Tensor:
        bias: Tensor = self.model.final_logits_bias[0, tokens]
        return bias


FAMILIES: dict[str, type[Stacks]] = {"t5": T5Stacks, "bart": BartStacks}


def stacks_of(model: Any) -> Stacks:
    return FAMILIES[model.config.model_type](model)


def start_tokens(model: Any) -> list[int]:
    """What the decoder reads before the first token of its answer."""
    settings = model.generation_config
    start = settings.decoder_start_token_id
    tokens = [model.config.pad_token_id if start is None else start]
    if model.config.model_type == "bart":
        # BART is trained on targets that begin with BOS, whether or not the checkpoint forces it.
        tokens.append(model.config.bos_token_id)
    return tokens
