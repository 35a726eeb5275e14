"""Products between each query and its own few rows of a large table."""

import warnings

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

Indices = npt.NDArray[np.int64]

# Both concern this module's use of sparse tensors, which a user can do nothing about.
warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)", module=__name__)


class Ragged:
    """Query `i` takes the next `counts[i]` of `rows`. Results are flat, in the order of `rows`."""

    def __init__(self, rows: Indices, counts: Indices, table_size: int, device: torch.device):
        bounds = np.zeros(len(counts) + 1, np.int64)
        counts.cumsum(out=bounds[1:])
        self.rows = torch.from_numpy(rows).to(device)
        self._bounds = torch.from_numpy(bounds).to(device)
        self._owners = torch.from_numpy(np.arange(len(counts)).repeat(counts)).to(device)
        self._pattern = torch.sparse_csr_tensor(
            self._bounds,
            self.rows,
            torch.zeros(len(rows), device=device),
            (len(counts), table_size),
            device=device,
            check_invariants=False,
        )

    def dot(self, queries: Tensor, table: Tensor, scale: float = 1.0) -> Tensor:
        return torch.sparse.sampled_addmm(  # type: ignore[no-any-return]
            self._pattern, queries, table.T, beta=0.0, alpha=scale
        ).values()

    def softmax(self, scores: Tensor) -> Tensor:
        weights = (scores - self._spread(scores, "max")).exp_()
        return weights.div_(self._spread(weights, "sum"))

    def weighted_sum(self, weights: Tensor, table: Tensor) -> Tensor:
        return torch.nn.functional.embedding_bag(
            self.rows,
            table,
            self._bounds,
            mode="sum",
            per_sample_weights=weights.to(table.dtype),
            include_last_offset=True,
        )

    def _spread(self, values: Tensor, reduction: str) -> Tensor:
        reduced = torch.segment_reduce(values, reduction, offsets=self._bounds, unsafe=True)
        return reduced.index_select(0, self._owners)
