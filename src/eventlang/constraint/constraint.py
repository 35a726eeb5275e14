"""The constraint for one tokenizer, schema and notation."""

import warnings
from collections.abc import Iterable
from typing import Any

from eventlang.constraint.compact import Compact
from eventlang.constraint.compact_sentence import Language
from eventlang.constraint.compact_tokens import CompactIds
from eventlang.constraint.machine import Machine
from eventlang.constraint.prompted import UNKNOWN_PROMPT, Prompts, is_decoder_only
from eventlang.constraint.source import Source, Splitter
from eventlang.constraint.state import UNLIMITED, Notation, Reading, State
from eventlang.diagnostics import EventlangError, InputError
from eventlang.graph import Entity, Event, EventGraph
from eventlang.schema import Schema

Entities = Iterable[Entity] | None

_REMEMBERED_BUDGETS = 1 << 14


class CutShortWarning(UserWarning):
    """A decoded graph is valid, but `max_new_tokens` may have kept events out of it."""


class Constraint:
    """Keeps a model's output a valid event graph over its source text, within a budget.

    Where `entities` are passed for a text, an entity argument whose type is among `given_types`
    (by default, any) must be one of them.

    Whether the model is `decoder_only`, and which `end_tokens` such a model has beside EOS, is read
    from the tokenizer unless it is given.
    """

    def __init__(
        self,
        tokenizer: Any,
        schema: Schema | None = None,
        notation: str = "brackets",
        *,
        given_types: Iterable[str] | None = None,
        decoder_only: bool | None = None,
        end_tokens: int | Iterable[int] | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.schema = schema
        self.notation = notation
        self._splitter = Splitter(tokenizer)
        if tokenizer.eos_token_id is None:
            raise EventlangError("the tokenizer has no EOS token, so no output could end")
        self._eos: int = tokenizer.eos_token_id
        self._pad: int | None = tokenizer.pad_token_id
        self._bos: int | None = tokenizer.bos_token_id
        self._ids: CompactIds | None = None
        self._budgets: dict[int, int] = {}
        self._prompts: Prompts | None = None
        if is_decoder_only(tokenizer) if decoder_only is None else decoder_only:
            # The compact notation copies the source's line breaks.
            self._prompts = Prompts(tokenizer, end_tokens, lines=notation == "brackets")
        elif end_tokens is not None:
            raise EventlangError("end_tokens are for decoder-only models: pass decoder_only=True")
        self._notation = self._spell(None if given_types is None else frozenset(given_types))

    def _spell(self, given_types: frozenset[str] | None) -> Notation:
        schema = self.schema
        if self.notation == "brackets":
            from eventlang.constraint.brackets import Brackets

            return Brackets(self.tokenizer, self._splitter, schema, given_types)
        if self.notation != "compact":
            raise EventlangError(f"notation is 'brackets' or 'compact', not {self.notation!r}")
        if schema is None:
            raise EventlangError("the compact notation needs a schema, which names its tokens")
        self._ids = CompactIds(self.tokenizer.get_added_vocab(), schema)
        bound = schema.entities if given_types is None else schema.entities & given_types
        language = Language(Machine(schema, adjacent_pairs=True), self._ids, bound, self._eos)
        return Compact(language, self._splitter)

    def start(self, text: str, max_new_tokens: int, entities: Entities = None) -> State:
        """The state before the first content token. The budget covers those and the final EOS."""
        if max_new_tokens < 1:
            raise EventlangError(f"max_new_tokens must be at least 1, not {max_new_tokens}")
        return self._notation.start(text, min(max_new_tokens, UNLIMITED), entities)

    def _remember_budget(self, text: str, max_new_tokens: int) -> None:
        """A row does not show the budget that it was generated under, and `read` needs it."""
        if len(self._budgets) >= _REMEMBERED_BUDGETS:
            self._budgets = dict(list(self._budgets.items())[_REMEMBERED_BUDGETS // 2 :])
        self._budgets.pop(hash(text), None)
        self._budgets[hash(text)] = max_new_tokens

    def read(
        self,
        token_ids: Any,
        text: str,
        entities: Entities = None,
        max_new_tokens: int | None = None,
        *,
        prompt_length: int | None = None,
    ) -> Reading:
        """Read content tokens or a whole row of `generate`'s output, as a list or a tensor.

        `max_new_tokens` decides `cut_short`. By default it is that of the text's latest callback.
        A prompt is skipped if a callback has seen it with this text, or by its `prompt_length`.
        """
        tokens = token_ids.tolist() if hasattr(token_ids, "tolist") else list(token_ids)
        budget = min(max_new_tokens or self._budgets.get(hash(text), UNLIMITED), UNLIMITED)
        if self._prompts is not None:
            if prompt_length is None:
                prompt_length = self._prompts.length(tokens, text)
            content = self._prompts.content(tokens[prompt_length:])
            try:
                return self._notation.read(content, text, budget, entities)
            except InputError as error:
                if prompt_length is not None:
                    raise
                hinted = [fault._replace(hint=UNKNOWN_PROMPT) for fault in error.diagnostics]
                raise InputError(hinted) from None
        del tokens[: prompt_length or 0]
        # T5 starts with padding and BART with EOS. An empty row reads the same either way.
        if tokens[1:] and tokens[0] in (self._pad, self._eos) and tokens[1] != self._pad:
            del tokens[0]
        if tokens and tokens[0] == self._bos != self._eos:
            del tokens[0]
            budget -= 1
        if self._eos in tokens:
            del tokens[tokens.index(self._eos) + 1 :]
        return self._notation.read(tokens, text, budget, entities)

    def decode(
        self,
        token_ids: Any,
        text: str,
        entities: Entities = None,
        *,
        prompt_length: int | None = None,
    ) -> EventGraph:
        """The graph that a row spells, its spans as `text` has them. Warns if it was cut short."""
        reading = self.read(token_ids, text, entities, prompt_length=prompt_length)
        if reading.cut_short:
            message = "max_new_tokens cut an output short, so it may lack events: allow more tokens"
            warnings.warn(message, CutShortWarning, stacklevel=2)
        return reading.graph

    def encode(self, graph: EventGraph, text: str, entities: Entities = None) -> list[int]:
        """The training target: content tokens and EOS. Raises InputError if there is none."""
        return self._notation.encode(graph, text, entities)

    def can_spell(self, event: Event, text: str) -> bool:
        """Whether `encode` takes this event, with all that is nested in it."""
        try:
            self.encode(EventGraph((event,)), text)
        except InputError:
            return False
        return True

    def source(self, text: str) -> Source:
        """The text's own tokens, which the compact notation copies. None of them is special."""
        return self._splitter.source(text)

    def type_token(self, type: str) -> int:
        """A type's token in the compact notation; the entity's, where an event has its name."""
        if self._ids is None:
            raise EventlangError("only the compact notation has a token for each type")
        token = self._ids.entities.get(type, self._ids.events.get(type))
        if token is None:
            raise EventlangError(f"the schema has no such type as {type}")
        return token
