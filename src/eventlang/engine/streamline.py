"""Swap a model's smallest layers for lighter equivalents, for inference only.

With few rows, a step spends more time calling modules than in arithmetic, so the stand-ins are
plain callables.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from transformers.models.t5.modeling_t5 import T5LayerNorm

# A hint for the weight layout; one packing serves every batch size well.
_TYPICAL_ROWS = 64


class HalfLinear:
    """A matrix product in bfloat16. The residual stream around it stays in single precision."""

    # T5 casts its input to the dtype of a `weight` that it finds here.
    weight = None

    def __init__(self, linear: nn.Linear) -> None:
        self._weight = linear.weight.detach().bfloat16()
        self._bias = None if linear.bias is None else linear.bias.detach().bfloat16()
        self._packed_product: Callable[..., Tensor] | None = None
        if self._weight.is_cpu and _can_pack():
            # Otherwise the CPU's matrix library lays the weights out anew in every call.
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, _TYPICAL_ROWS)
            self._packed_product = torch.ops.mkldnn._linear_pointwise.default

    def __call__(self, states: Tensor) -> Tensor:
        if self._packed_product:
            return self._packed_product(states.bfloat16(), self._weight, self._bias, "none", [], "")
        return nn.functional.linear(states.bfloat16(), self._weight, self._bias)


def _can_pack() -> bool:
    available: bool = torch.backends.mkldnn.is_available()
    return available and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def unchanged(states: Tensor) -> Tensor:
    return states


def streamline(module: nn.Module, half: bool) -> None:
    for name, child in list(module.named_children()):
        if stand_in := _stand_in(name, child, half):
            delattr(module, name)
        else:
            streamline(child, half)
        # Found in the instance's own dictionary, it skips the slow `Module.__getattr__`.
        vars(module)[name] = stand_in or child


def _stand_in(name: str, layer: nn.Module, half: bool) -> Callable[[Tensor], Tensor] | None:
    if name == "dropout":
        return unchanged
    if isinstance(layer, T5LayerNorm):
        weight, epsilon = layer.weight.detach(), layer.variance_epsilon
        return partial(torch.rms_norm, normalized_shape=weight.shape, weight=weight, eps=epsilon)
    return HalfLinear(layer) if half and isinstance(layer, nn.Linear) else None
