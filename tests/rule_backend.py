"""A back end of two rules, for testing all that lies above the model."""

import os
import re
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from eventlang.graph import Argument, Entity, Event, EventGraph
from eventlang.run.loader import ModelLoader
from eventlang.schema import Role, Schema
from eventlang.training.backend import Prediction

SCHEMA = Schema(
    frozenset({"Protein"}),
    {
        "Binding": {"Theme": Role(frozenset({"Protein"}), 1)},
        "Negative_regulation": {"Theme": Role(frozenset({"Binding"}), 1, 1)},
    },
)


@dataclass(frozen=True)
class Rules:
    """Loads a RuleBackend. In `folder`, each process notes its loads and the passages it got."""

    folder: Path | None = None
    longest: int = 200

    def __call__(self, threads):
        if self.folder:
            with (self.folder / "loads").open("a") as log:
                print(os.getpid(), file=log)
        return RuleBackend(self.folder, self.longest)

    def pids(self):
        return [int(line) for line in (self.folder / "loads").read_text().split()]

    def passages(self):
        return (self.folder / "passages").read_text().splitlines()


class RuleLoader(ModelLoader):
    """Takes the model's place in the command; its notes go to the model folder."""

    def __call__(self, threads):
        return Rules(self.folder)(threads)


@dataclass
class RuleBackend:
    """`A1 binds B2` is a Binding, and `blocked` after it a regulation of that.

    RAISE makes it raise, CRASH kills its process, and CUT marks the output as cut short. HOLD
    waits for as long as the folder has a file `hold`.
    """

    folder: Path | None
    longest: int
    schema = SCHEMA

    def fits(self, text):
        return len(text) <= self.longest

    def predict(self, passages):
        assert all(self.fits(passage.text) for passage in passages)
        everything = "\n".join(passage.text for passage in passages)
        if "RAISE" in everything:
            raise ValueError("unlucky word")
        if "CRASH" in everything:
            os.kill(os.getpid(), signal.SIGKILL)
        if "HOLD" in everything and (self.folder / "hold").exists():
            with (self.folder / "holding").open("a") as log:
                print(os.getpid(), file=log)
            while (self.folder / "hold").exists():
                time.sleep(0.02)
        if self.folder:
            with (self.folder / "passages").open("a") as log:
                log.write(everything + "\n")
        # As with a real model, the last digits depend on what shares the batch.
        noise = len(everything) % 97 / 10_000
        return [_predict(passage, noise) for passage in passages]


def _predict(passage, noise):
    confidences = {}
    for match in re.finditer(r"\b([A-Z]\w*) (binds) ([A-Z]\w*)(?: (blocked))?", passage.text):
        proteins = [Entity(match[n], "Protein", (match.span(n),)) for n in (1, 3)]
        if passage.entities is not None:
            proteins = [protein for protein in proteins if protein in passage.entities]
        if not proteins:
            continue
        arguments = tuple(map(Argument, ("Theme", "Theme2"), proteins, strict=False))
        binding = Event("binds", "Binding", arguments, offsets=(match.span(2),))
        confidences[binding] = (0.3 if match[1].startswith("Weak") else 0.8) + noise
        if match[4]:
            theme = (Argument("Theme", binding),)
            blocked = Event("blocked", "Negative_regulation", theme, offsets=(match.span(4),))
            confidences[blocked] = 0.6 + noise
    return Prediction(EventGraph(tuple(confidences)), confidences, "CUT" in passage.text)


def wait_for(condition, seconds=90):
    """The condition's value, once it is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value
