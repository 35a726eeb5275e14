"""Which examples judge a run, and the record by which a later run avoids those already learnt."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from eventlang.corpus.dataset.identity import sentence_key
from eventlang.diagnostics import EventlangError
from eventlang.training.examples import Example

_FILE_NAME = "learnt.json"
# More held-out sentences than this would cost time and hardly change the choice of checkpoint.
_MOST_HELD_OUT = 500
_LONGEST_HEADING = 40


class Learnt(BaseModel):
    """The texts that a model was trained on, as digests: a model folder is made to be shared."""

    format_version: Literal[1]
    digests: frozenset[str]

    @classmethod
    def by(cls, base: str | Path) -> Learnt:
        """Empty for a model with no record."""
        path = Path(base, _FILE_NAME)
        if not path.is_file():
            return cls(format_version=1, digests=frozenset())
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig", "replace"))
        except ValidationError:
            raise EventlangError(
                f"{path} is damaged, or from a later release: upgrade eventlang, or delete the "
                "file and take the held-out score as too high"
            ) from None

    def __contains__(self, example: object) -> bool:
        return isinstance(example, Example) and not self.digests.isdisjoint(_digests(example))

    def write(self, folder: Path, added: Iterable[Example]) -> None:
        # Sorted, so that a repeated run writes the same bytes.
        digests = sorted(self.digests.union(*map(_digests, added)))
        stored = {"format_version": self.format_version, "digests": digests}
        (folder / _FILE_NAME).write_text(json.dumps(stored) + "\n", "utf-8")


def _digests(example: Example) -> list[str]:
    keys = (sentence_key(text) for text in (example.text, example.source) if text)
    return [hashlib.blake2b(k.encode("utf-8", "replace"), digest_size=6).hexdigest() for k in keys]


def hold_out(
    examples: Sequence[Example], share: float, seed: int, learnt: Container[Example] = ()
) -> tuple[list[Example], list[Example]]:
    """Train and held-out examples. No article, and no sentence, is on both sides.

    Nothing that the base has `learnt` is held out: its score would be too high.
    """
    sizes = Counter(example.article for example in examples)
    known = {each.article for each in examples if not _may_be_heading(each) and each in learnt}
    articles = sorted(sizes)
    random.Random(seed).shuffle(articles)
    room = min(share * len(examples), _MOST_HELD_OUT)
    chosen = set()
    for article in articles:
        if sizes[article] <= room and article not in known:
            chosen.add(article)
            room -= sizes[article]
    train = [example for example in examples if example.article not in chosen]
    seen = {digest for example in train for digest in _digests(example)}
    held = [
        each
        for each in examples
        if each.article in chosen and seen.isdisjoint(_digests(each)) and each not in learnt
    ]
    if not any(map(_has_answer, held)):
        return list(examples), []
    return train, held


def _may_be_heading(example: Example) -> bool:
    """Many articles share a heading, so to have learnt it is not to have learnt them."""
    return len(example.text) <= _LONGEST_HEADING and not _has_answer(example)


def _has_answer(example: Example) -> bool:
    return bool(example.graph.events or example.source)
