"""pykeen's models: fitting them, and scoring triples with their vectors.

The loop is ours, since pykeen's reseeds numpy and `random` and does not weight triples.
"""

import math
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy
import torch
from numpy.typing import NDArray
from torch.utils.checkpoint import checkpoint

from eventlang.kg.embedding import Embeddings, Vectors
from eventlang.kg.settings import MODELS
from eventlang.kg.triples import Triple

Parts = Sequence[torch.Tensor]
"""The one or two vectors that a model has for a name."""

_BATCH = 1024
_MOST_STEPS = 128
"""In an epoch. A step updates every vector, so more would cost triples times nodes."""
_RIVALS = 32
_NUMBERS_AT_ONCE = 1 << 19
"""Queries times dimension, for one rival. Smaller pieces fragment the heap, and save nothing."""
_LEARNING_RATE = 0.02
_WEIGHT_DECAY = 0.1
_COUNT_POWER = 0.5
"""Counts are damped, or the few commonest triples would be all that a model learns."""


def fit(
    triples: Mapping[Triple, int], model: str, dimension: int, seed: int, epochs: Iterable[int]
) -> tuple[Vectors, Vectors]:
    """The vectors of the nodes and of the roles."""
    ordered = sorted(triples)
    nodes = _numbered(name for head, _, tail in ordered for name in (head, tail))
    roles = _numbered(role for _, role, _ in ordered)
    with _isolated(seed), torch.inference_mode(False), torch.enable_grad():
        rows = torch.tensor(
            [(nodes[head], roles[role], nodes[tail]) for head, role, tail in ordered]
        )
        weights = torch.tensor([triples[triple] ** _COUNT_POWER for triple in ordered])
        weights /= weights.mean()
        network = _build(model, len(nodes), len(roles), dimension)
        # Most of the models bound their vectors, and so their scores. This lets them be sure.
        sharpness = torch.zeros((), requires_grad=True)
        optimizer = torch.optim.AdamW(
            [*network.parameters(), sharpness], _LEARNING_RATE, weight_decay=_WEIGHT_DECAY
        )
        size = max(_BATCH, math.ceil(len(rows) / _MOST_STEPS))
        tables = [each for each in network.modules() if isinstance(each, torch.nn.Embedding)]
        for table in tables:
            # Each of a step's many lookups would otherwise fill a gradient of the table's size.
            table.sparse = size > _BATCH
        for _ in epochs:
            for batch in torch.randperm(len(rows)).split(size):
                loss = (_losses(network, rows[batch], sharpness.exp()) * weights[batch]).mean()
                optimizer.zero_grad()
                (loss + network.collect_regularization_term()).backward()
                for table in tables:
                    if table.weight.grad is not None:
                        table.weight.grad = table.weight.grad.to_dense()
                optimizer.step()
                network.post_parameter_update()
        return (
            _vectors(nodes, network.entity_representations),
            _vectors(roles, network.relation_representations),
        )


class EmbeddingScorer:
    """Scores every node as the missing end of a triple; see `ranking.Scorer`."""

    def __init__(self, embeddings: Embeddings) -> None:
        with _isolated(0):
            self._network = _build(embeddings.model, 1, 1, embeddings.dimension)
        self._embeddings = embeddings
        self.nodes = list(embeddings.nodes)
        self.roles = list(embeddings.roles)
        self._all = self._parts(numpy.stack(list(embeddings.nodes.values())))

    def tails(self, head: str, role: str) -> NDArray[Any]:
        return self._scores(self._node(head), role, self._all)

    def heads(self, role: str, tail: str) -> NDArray[Any]:
        return self._scores(self._all, role, self._node(tail))

    def _scores(self, heads: Parts, role: str, tails: Parts) -> NDArray[Any]:
        roles = self._parts(self._embeddings.roles[role][None])
        with torch.no_grad():
            return _interact(self._network, heads, roles, tails).numpy()

    def _node(self, name: str) -> Parts:
        return self._parts(self._embeddings.nodes[name][None])

    def _parts(self, vectors: NDArray[numpy.float32]) -> Parts:
        return torch.split(torch.tensor(vectors), self._embeddings.dimension, dim=-1)


def _losses(network: Any, rows: torch.Tensor, sharpness: torch.Tensor) -> torch.Tensor:
    """For each triple, how badly its head, its role and its tail stand out from random rivals."""
    own = _score(network, rows.split(1, dim=1))
    losses = torch.zeros(len(rows))
    sizes = (network.num_entities, network.num_relations, network.num_entities)
    for column, size in enumerate(sizes):
        rivals = torch.randperm(size)[:_RIVALS]
        # Triples that differ only in this column share their rivals' scores.
        others = [other for other in range(3) if other != column]
        queries, query_of = rows[:, others].unique(dim=0, return_inverse=True)
        numbers = list(queries.split(1, dim=1))
        numbers.insert(column, rivals[None])
        margins = (_score(network, numbers)[query_of] - own) * sharpness
        margins = margins.masked_fill(rivals == rows[:, column, None], -torch.inf)
        losses = losses + torch.nn.functional.pad(margins, (1, 0)).logsumexp(dim=1)
    return losses


def _score(network: Any, numbers: Sequence[torch.Tensor]) -> torch.Tensor:
    """The scores of heads, roles and tails, given as numbers in shapes that broadcast."""
    nodes, roles = network.entity_representations, network.relation_representations
    tables = zip((nodes, roles, nodes), numbers, strict=True)
    given = [[part(chosen) for part in parts] for parts, chosen in tables]
    count = max(map(len, numbers))
    size = _NUMBERS_AT_ONCE // given[0][0].shape[-1]
    if count <= size:
        return _interact(network, *given)
    # A checkpoint forgets its intermediate values, and works them out again for the gradient.
    pieces = zip(*(_pieces(parts, size, count) for parts in given), strict=True)
    return torch.cat([checkpoint(_interact, network, *p, use_reentrant=False) for p in pieces])


def _pieces(parts: Parts, size: int, count: int) -> Iterable[Parts]:
    """The parts of `count` queries, for `size` of them at a time."""
    if len(parts[0]) == 1:
        return [parts] * math.ceil(count / size)
    return zip(*(part.split(size) for part in parts), strict=True)


def _interact(network: Any, heads: Parts, roles: Parts, tails: Parts) -> torch.Tensor:
    """pykeen 1.11 pairs two models' vectors otherwise than their papers do, which this rights."""
    if type(network).__name__ == "SimplE":
        # It takes the same half of both nodes, so that no score could depend on the direction.
        tails = tails[::-1]
    elif type(network).__name__ == "TransH":
        # It keeps the second vector at unit length, but projects along the first.
        roles = roles[::-1]
    given = (parts if len(parts) > 1 else parts[0] for parts in (heads, roles, tails))
    scores: torch.Tensor = network.interaction(*given)
    return scores


def _build(model: str, nodes: int, roles: int, dimension: int) -> Any:
    with _scratch_home():
        from pykeen import models
        from pykeen.triples import KGInfo
        from pykeen.utils import NoRandomSeedNecessary

    return getattr(models, MODELS[model].title)(
        triples_factory=KGInfo(nodes, roles, create_inverse_triples=False),
        embedding_dim=dimension,
        entity_initializer="xavier_uniform",
        random_seed=NoRandomSeedNecessary,
    )


@contextmanager
def _scratch_home() -> Iterator[None]:
    """Being imported, pykeen has pystow make folders under ~/.data, which nothing here uses."""
    if "pykeen.models" in sys.modules or "PYSTOW_HOME" in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="eventlang-") as folder:
        os.environ["PYSTOW_HOME"] = folder
        try:
            yield
        finally:
            del os.environ["PYSTOW_HOME"]


@contextmanager
def _isolated(seed: int) -> Iterator[None]:
    """A random state of its own, and one thread, since sums depend on how they are split."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            # torch.manual_seed would reseed every GPU as well.
            torch.default_generator.manual_seed(seed % 2**64)
            yield
    finally:
        torch.set_num_threads(threads)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(names)))}


def _vectors(names: Iterable[str], representations: Iterable[Any]) -> Vectors:
    with torch.no_grad():
        table = torch.cat([representation() for representation in representations], dim=1)
    return dict(zip(names, table.float().numpy(), strict=True))
