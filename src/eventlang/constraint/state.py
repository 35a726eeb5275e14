"""What both notations offer: states that keep to a budget, and readings of finished output."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import NamedTuple

from eventlang.diagnostics import Diagnostic, InputError
from eventlang.graph import Entity, Event, EventGraph

UNLIMITED = 1 << 30
"""A budget that no output reaches, and far below the price of a dead end."""


class State(ABC):
    """A place in the output. It never changes, so beams may share it."""

    __slots__ = ("left",)

    left: int
    """How many more tokens may come, the final EOS included."""

    finished = False

    def allowed(self) -> Sequence[int]:
        """The tokens after which a valid output still fits. Never empty; do not change it."""
        if self.left > self.ceiling():
            return self.options()
        return self.affordable()

    def affordable(self) -> Sequence[int]:
        return [token for token in self.options() if self.advance(token).cost() < self.left]

    def with_budget(self, left: int) -> State:
        """The same place with another number of tokens left."""
        other = copy(self)
        other.left = left
        return other

    def squeezed(self) -> bool:
        """Whether the budget withholds a token here."""
        return self.left <= self.ceiling() and len(self.affordable()) < len(self.options())

    @abstractmethod
    def advance(self, token: int) -> State:
        """The state after one of the allowed tokens."""

    @abstractmethod
    def options(self) -> Sequence[int]:
        """What would be allowed with an endless budget."""

    @abstractmethod
    def cost(self) -> int:
        """The fewest tokens that complete the output, EOS included."""

    @abstractmethod
    def ceiling(self) -> int:
        """A quick upper bound on the cost after any one option. It spares most budget checks."""


class Finished(State):
    """After EOS. Only EOS may follow, which suits loops that go on feeding finished rows."""

    __slots__ = ("_options",)

    finished = True

    def __init__(self, eos: int) -> None:
        self.left = UNLIMITED
        self._options = [eos]

    def advance(self, token: int) -> State:
        return self

    def options(self) -> Sequence[int]:
        return self._options

    def cost(self) -> int:
        return 0

    def ceiling(self) -> int:
        return 0


class Reading(NamedTuple):
    """What a model's output says."""

    graph: EventGraph
    cut_short: bool
    """The output lacks its EOS, or came so near the budget that a token was withheld."""
    token_ranges: Mapping[Event, tuple[int, int]]
    """For each event, the content tokens that first spelled it, end exclusive."""


class Notation(ABC):
    """A way to spell the machine's actions as tokens."""

    @abstractmethod
    def start(self, text: str, budget: int, entities: Iterable[Entity] | None) -> State: ...

    @abstractmethod
    def read(
        self, tokens: Sequence[int], text: str, budget: int, entities: Iterable[Entity] | None
    ) -> Reading: ...

    @abstractmethod
    def encode(
        self, graph: EventGraph, text: str, entities: Iterable[Entity] | None
    ) -> list[int]: ...


def refused(token: int, index: int) -> InputError:
    message = f"token {token}, at position {index} of the output, breaks the constraint"
    hint = "decode with the text, schema, notation and entities that it was generated with"
    return InputError([Diagnostic("syntax", "error", message, hint=hint)])


def unspellable(code: str, message: str) -> InputError:
    return InputError([Diagnostic(code, "error", message)])
