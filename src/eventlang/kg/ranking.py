"""Link prediction: how high a model ranks the true head and the true tail of test triples."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy
from numpy.typing import NDArray

from eventlang.diagnostics import EventlangError
from eventlang.extras import require_extra
from eventlang.kg.embedding import Embeddings, check_training, embed
from eventlang.kg.settings import DIMENSION, EPOCHS, MODELS
from eventlang.kg.triples import Triple


class Metrics(NamedTuple):
    """Means over every occurrence of the triples, and over both ends. None if there are none."""

    triples: int
    distinct: int
    mrr: float | None
    hits_at_1: float | None
    hits_at_3: float | None
    hits_at_10: float | None


class Evaluation(NamedTuple):
    all: Metrics
    unseen: Metrics
    """The test triples that never occur in training."""
    unknown: int
    """How many of the test triples have a node or role that training lacks. Each is a miss."""


class Scorer(Protocol):
    """A higher score is a likelier triple. Scores come in the order of `nodes`."""

    nodes: list[str]
    roles: list[str]

    def tails(self, head: str, role: str) -> NDArray[Any]: ...

    def heads(self, role: str, tail: str) -> NDArray[Any]: ...


class CountScorer:
    """The baseline. Triples of the training set come first, and then the nodes that most often
    stand at that end of the role."""

    def __init__(self, train: Mapping[Triple, int]) -> None:
        self.nodes = sorted({name for head, _, tail in train for name in (head, tail)})
        self.roles = sorted({role for _, role, _ in train})
        self._known = _Known(self.nodes, list(train))
        # Sparse, since a graph of names has thousands of roles, and most have few nodes.
        self._as_head, self._as_tail = self._counts(train, 0), self._counts(train, 2)

    def _counts(self, train: Mapping[Triple, int], end: int) -> dict[str, NDArray[Any]]:
        """For each role, a row of the nodes at this end and a row of their counts."""
        counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for triple, count in train.items():
            counts[triple[1]][self._known.numbers[triple[end]]] += count
        return {role: numpy.array(list(each.items())).T for role, each in counts.items()}

    def tails(self, head: str, role: str) -> NDArray[Any]:
        return self._lifted(self._as_tail[role], self._known.tails[head, role])

    def heads(self, role: str, tail: str) -> NDArray[Any]:
        return self._lifted(self._as_head[role], self._known.heads[role, tail])

    def _lifted(self, counts: NDArray[Any], numbers: list[int]) -> NDArray[Any]:
        scores = numpy.zeros(len(self.nodes))
        scores[counts[0].astype(int)] = counts[1]
        scores[numbers] += scores.max()
        return scores


class _Known:
    """For each query, the numbers of the nodes that complete it to one of the triples."""

    def __init__(self, nodes: Sequence[str], triples: Sequence[Triple]) -> None:
        self.numbers = {name: number for number, name in enumerate(nodes)}
        self.tails: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self.heads: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for head, role, tail in triples:
            if head in self.numbers and tail in self.numbers:
                self.tails[head, role].append(self.numbers[tail])
                self.heads[role, tail].append(self.numbers[head])


def evaluate(
    embeddings: Embeddings | None, train: Counter[Triple], test: Counter[Triple]
) -> Evaluation:
    """Filtered ranks under the embeddings that `train` gave, or under its counts for None.

    Filtered: no other triple of `train` or `test` is a rival. Ties share their mean rank.
    """
    train, test = +train, +test
    if not test:
        raise EventlangError("there are no test triples")
    scorer = CountScorer(train) if embeddings is None else _embedding_scorer(embeddings)
    known = _Known(scorer.nodes, list(train | test))
    numbers, roles = known.numbers, set(scorer.roles)
    ranks = dict.fromkeys(sorted(test), (numpy.inf, numpy.inf))
    unknown = 0
    for head, role, tail in ranks:
        if head in numbers and tail in numbers and role in roles:
            ranks[head, role, tail] = (
                _rank(scorer.heads(role, tail), numbers[head], known.heads[role, tail]),
                _rank(scorer.tails(head, role), numbers[tail], known.tails[head, role]),
            )
        else:
            unknown += test[head, role, tail]
    unseen = {triple: pair for triple, pair in ranks.items() if triple not in train}
    return Evaluation(_metrics(ranks, test), _metrics(unseen, test), unknown)


def compare_models(
    train: Counter[Triple],
    test: Counter[Triple],
    models: Iterable[str] = MODELS,
    *,
    dimension: int = DIMENSION,
    seed: int = 0,
    epochs: int = EPOCHS,
    progress: Callable[[Iterable[int]], Iterable[int]] = iter,
) -> dict[str, Evaluation]:
    """Train and evaluate each model. The baseline comes first, under the name "Counts"."""
    evaluations = {"Counts": evaluate(None, train, test)}
    models = list(dict.fromkeys(models))
    for model in models:
        check_training(train, model, dimension, epochs)
    for model in models:
        found = embed(
            train, model, dimension=dimension, seed=seed, epochs=epochs, progress=progress
        )
        evaluations[MODELS[found.model].title] = evaluate(found, train, test)
    return evaluations


def _embedding_scorer(embeddings: Embeddings) -> Scorer:
    require_extra("kg")
    from eventlang.kg.fitting import EmbeddingScorer

    return EmbeddingScorer(embeddings)


def _rank(scores: NDArray[Any], answer: int, answers: list[int]) -> float:
    rivals = numpy.delete(scores, answers)
    return float(1 + (rivals > scores[answer]).sum() + (rivals == scores[answer]).sum() / 2)


def _metrics(ranks: Mapping[Triple, tuple[float, float]], counts: Counter[Triple]) -> Metrics:
    if not ranks:
        return Metrics(0, 0, None, None, None, None)
    table = numpy.array(list(ranks.values()))
    weights = [counts[triple] for triple in ranks]
    means = (
        float(numpy.average(values.mean(axis=1), weights=weights))
        for values in (1 / table, table <= 1, table <= 3, table <= 10)
    )
    return Metrics(sum(weights), len(ranks), *means)
