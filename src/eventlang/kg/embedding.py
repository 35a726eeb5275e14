"""Vectors for a graph's nodes and roles: training them, and the file that holds them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy
from numpy.typing import NDArray

from eventlang.diagnostics import EventlangError
from eventlang.extras import require_extra
from eventlang.files import StrPath, atomic_write, display_name, open_text
from eventlang.hints import did_you_mean, quote
from eventlang.kg.settings import DIMENSION, EPOCHS, MAX_DIMENSION, MAX_NUMBERS, MODELS
from eventlang.kg.triples import Triple

FORMAT = "eventlang-embeddings"
FORMAT_VERSION = 1

Vectors = dict[str, NDArray[numpy.float32]]


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Where a model has two vectors for a name, they stand end to end."""

    model: str
    dimension: int
    nodes: Vectors = field(repr=False)
    roles: Vectors = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Write JSON, from which `load` gets the very same numbers."""
        head = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "model": self.model,
            "dimension": self.dimension,
        }
        with atomic_write(path) as stream:
            # One vector at a time, since as text they take twenty times their memory.
            stream.write(json.dumps(head).removesuffix("}"))
            for key, vectors in (("nodes", self.nodes), ("roles", self.roles)):
                stream.write(f', "{key}": {{')
                for at, (name, vector) in enumerate(vectors.items()):
                    entry = json.dumps({name: vector.tolist()}, allow_nan=False)[1:-1]
                    stream.write(f", {entry}" if at else entry)
                stream.write("}")
            stream.write("}\n")

    @staticmethod
    def load(path: StrPath) -> Embeddings:
        """Read what `save` wrote. This needs neither torch nor pykeen."""
        name = display_name(path)
        with open_text(path) as stream:
            text = stream.read()
        try:
            return _from_json(json.loads(text), name)
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise EventlangError(f"{name} is not a file of embeddings: {error}") from None


def embed(
    triples: Counter[Triple],
    model: str = "simple",
    *,
    dimension: int = DIMENSION,
    seed: int = 0,
    epochs: int = EPOCHS,
    progress: Callable[[Iterable[int]], Iterable[int]] = iter,
) -> Embeddings:
    """Train transe, transh, transd, distmult or simple on the counted triples.

    The result depends on the arguments alone, and not on the triples' order. torch's random state
    and thread count stay as they were. `progress` wraps the epochs, as tqdm does.
    """
    name, present = model.lower(), +Counter(triples)
    check_training(present, model, dimension, epochs)
    require_extra("kg")
    from eventlang.kg.fitting import fit

    return Embeddings(
        name, dimension, *fit(present, name, dimension, seed, progress(range(epochs)))
    )


def check_training(triples: Counter[Triple], model: str, dimension: int, epochs: int) -> None:
    """Raise where `embed` could not train with these."""
    if (name := model.lower()) not in MODELS:
        hint = did_you_mean(name, MODELS) or f"choose from {', '.join(MODELS)}"
        raise EventlangError(f"there is no embedding model called {quote(model)}; {hint}")
    if not 1 <= dimension <= MAX_DIMENSION:
        raise EventlangError(f"the dimension must be from 1 to {MAX_DIMENSION}, not {dimension}")
    if epochs < 1:
        raise EventlangError(f"training takes at least 1 epoch, not {epochs}")
    if not triples:
        raise EventlangError("there are no triples to learn from")
    nodes = len({node for head, _, tail in triples for node in (head, tail)})
    roles = len({role for _, role, _ in triples})
    vectors = nodes * MODELS[name].node_vectors + roles * MODELS[name].role_vectors
    if vectors * dimension > MAX_NUMBERS:
        raise EventlangError(
            f"{MODELS[name].title} would hold over {MAX_NUMBERS:,} numbers for {nodes:,} nodes "
            f"and {roles:,} roles: the dimension can be at most {MAX_NUMBERS // vectors:,}"
        )


def _from_json(content: Any, name: str) -> Embeddings:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f'its "format" is not "{FORMAT}"')
    if (version := content.get("version")) != FORMAT_VERSION:
        raise EventlangError(
            f"{name} has format version {quote(str(version))}, and this eventlang reads version "
            f"{FORMAT_VERSION}; a newer version needs a newer eventlang"
        )
    model, dimension = content.get("model"), content.get("dimension")
    if not isinstance(model, str) or model not in MODELS:
        raise ValueError(f'its "model" is none of {", ".join(MODELS)}')
    if type(dimension) is not int or dimension < 1:
        raise ValueError('its "dimension" is not a positive whole number')
    nodes = _vectors(content, "nodes", dimension * MODELS[model].node_vectors)
    roles = _vectors(content, "roles", dimension * MODELS[model].role_vectors)
    return Embeddings(model, dimension, nodes, roles)


def _vectors(content: dict[str, Any], key: str, length: int) -> Vectors:
    if not isinstance(listed := content.get(key), dict) or not listed:
        raise ValueError(f'it has no "{key}"')
    vectors = {name: numpy.array(numbers, numpy.float32) for name, numbers in listed.items()}
    for name, vector in vectors.items():
        if vector.shape != (length,) or not numpy.isfinite(vector).all():
            raise ValueError(f"the vector of {quote(name)} is not {length} finite numbers")
    return vectors
