"""The constraint as arguments for Hugging Face's `generate`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from eventlang.constraint import Constraint
from eventlang.constraint.prefixes import PromptedRow, Row
from eventlang.constraint.vocabulary import ManyTokens
from eventlang.diagnostics import EventlangError
from eventlang.graph import Entity

BatchEntities = Sequence[Iterable[Entity] | None] | None

# Checkpoints ship settings that fight the constraint: bart-base forbids repeated trigrams, and
# bart-large-cnn an early end. Only keywords override them; None in a config is filled in again.
_NEUTRAL_SETTINGS = {
    "no_repeat_ngram_size": 0,
    "encoder_no_repeat_ngram_size": 0,
    "repetition_penalty": 1.0,
    "min_length": 0,
    "min_new_tokens": None,
    "forced_eos_token_id": None,
    "bad_words_ids": None,
    "suppress_tokens": None,
    "begin_suppress_tokens": None,
    "remove_invalid_values": False,
}


class EventConstraint(Constraint):
    """Makes a model write only valid event graphs whose spans occur in the source text."""

    def prefix_allowed_tokens_fn(
        self, texts: Sequence[str], max_new_tokens: int, entities: BatchEntities = None
    ) -> Callable[[int, Any], Sequence[int]]:
        """The callback for one batch. `texts` and `entities` follow the order of its rows."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        given = [None] * len(texts) if entities is None else list(entities)
        if len(given) != len(texts):
            raise EventlangError(f"there are {len(texts)} texts but {len(given)} entity lists")
        rows: list[Row] = []
        for text, found in zip(texts, given, strict=True):
            state = self.start(text, max_new_tokens, None if found is None else tuple(found))
            if self._prompts is None:
                rows.append(Row(state, self._eos, self._bos))
            else:
                rows.append(PromptedRow(state, self._eos, self._prompts, text))
            self._remember_budget(text, max_new_tokens)

        def allowed_tokens(batch_index: int, prefix: Any) -> Sequence[int]:
            if batch_index >= len(rows):
                raise EventlangError(
                    f"the batch has more rows than the {len(rows)} texts that the constraint has"
                )
            tokens = prefix.tolist() if hasattr(prefix, "tolist") else prefix
            return rows[batch_index].allowed(tuple(tokens))

        return allowed_tokens

    def generate_arguments(
        self, texts: Sequence[str], max_new_tokens: int, entities: BatchEntities = None
    ) -> dict[str, Any]:
        """Keywords for `generate`: the callback, its budget, and nothing that would defeat it."""
        allowed_tokens = self.prefix_allowed_tokens_fn(texts, max_new_tokens, entities)

        def allowed_indices(batch_index: int, prefix: Any) -> Any:
            tokens = allowed_tokens(batch_index, prefix)
            # `generate` would turn the same long list into a tensor for every row and step.
            if isinstance(tokens, ManyTokens) and hasattr(prefix, "tolist"):
                return tokens.array
            return tokens

        arguments = {
            "prefix_allowed_tokens_fn": allowed_indices if self.schema is None else allowed_tokens,
            "max_new_tokens": max_new_tokens,
            "logits_processor": [_drop_nan],
            **_NEUTRAL_SETTINGS,
        }
        if max_new_tokens == 1:
            arguments["forced_bos_token_id"] = None  # It would take the place of the EOS.
        return arguments


def _drop_nan(input_ids: Any, scores: Any) -> Any:
    """NaN survives the mask and would win."""
    if not scores.max().isnan():
        return scores
    broken = scores.isnan()
    scores = scores.masked_fill(broken, float("-inf"))
    if (broken.any(-1) & scores.isneginf().all(-1)).any():
        raise EventlangError(
            "the model's scores are NaN. T5 overflows in float16: use bfloat16 or float32"
        )
    return scores
