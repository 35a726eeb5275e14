"""What every training run does around the loop: pick the hardware, report, and save."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.state import is_initialized
from tqdm import tqdm

from eventlang.diagnostics import EventlangError
from eventlang.files import atomic_folder
from eventlang.reporting import plural
from eventlang.training.card import TrainingReport, model_card
from eventlang.training.checkpoint import Checkpoint
from eventlang.training.curriculum import Curriculum
from eventlang.training.examples import Example
from eventlang.training.hardware import set_up
from eventlang.training.holdout import Learnt, hold_out
from eventlang.training.loop import Task, fit
from eventlang.training.settings import TrainSettings


class Session:
    def __init__(
        self, out: Path, checkpoint: Path, settings: TrainSettings, say: Callable[[str], None]
    ) -> None:
        self.settings = settings
        self.device, self.half = set_up(settings.device, settings.precision)
        # accelerate refuses to move to the CPU after a GPU run, but we place the model ourselves.
        on_cpu = self.device.type == "cpu" and not is_initialized()
        self._accelerator = Accelerator(cpu=on_cpu, mixed_precision="no")
        if self._accelerator.num_processes > 1 and self.device.type != "cpu":
            self.device = self._accelerator.device
        self.main: bool = self._accelerator.is_main_process
        self._out, self._checkpoint = out, checkpoint
        self._say = say if self.main else lambda _: None
        self._learnt = Learnt.by(settings.base)
        torch.manual_seed(settings.seed)

    def hold_out(self, examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        share, seed = self.settings.holdout, self.settings.seed
        train, held = hold_out(examples, share, seed, self._learnt)
        if not held and hold_out(examples, share, seed)[1]:
            self._say(f"{self.settings.base} has learnt every article that could be held out")
        return train, held

    def encoding(self, examples: Sequence[Example]) -> Iterable[Example]:
        """The examples, behind a progress bar."""
        bar: Iterable[Example] = tqdm(
            examples, "encoding", leave=False, disable=None if self.main else True
        )
        return bar

    def train(
        self,
        task: Task,
        curriculum: Curriculum,
        *,
        examples: Sequence[Example],
        held_out: Sequence[Example],
        left_out: Counter[str],
        encoded: Iterable[object],
        save: Callable[[Path], None],
    ) -> TrainingReport:
        """`encoded` is the data as the model sees it: a run resumes only on the same."""
        events = sum(len(example.graph.all_events()) for example in examples)
        self._say(
            f"{plural(len(examples), 'sentence')} with {plural(events, 'event')} to train on, "
            f"and {plural(len(held_out), 'sentence')} held out"
        )
        if len(sizes := Counter(example.task for example in examples)) > 1:
            self._say(", ".join(f"{size:,} to {name}" for name, size in sizes.items()))
        for cause, count in (+left_out).items():
            self._say(f"left out, {cause}: {count:,}")
        to_extract = (example.graph.events for example in examples if example.task == "extract")
        if "extract" in self.settings.tasks and not any(to_extract):
            raise EventlangError("no event is left to learn from: does the schema fit the corpus?")
        for name in self.settings.tasks:
            if not sizes[name]:
                raise EventlangError(f"no example is left to learn from for the task {name}")

        checkpoint = Checkpoint(self._checkpoint, self._fingerprint(encoded))
        state = fit(task, self.settings, self._accelerator, checkpoint, self._say)
        precision = "bf16" if self.half else "fp32"
        report = TrainingReport(
            settings=self.settings,
            corpora=curriculum.corpora,
            train_sentences=len(examples),
            train_events=events,
            held_out_sentences=len(held_out),
            left_out=dict(+left_out),
            steps=state.steps,
            epochs=state.sentences / task.size,
            seconds=state.seconds,
            hardware=f"{self._accelerator.num_processes} x {self.device.type}, {precision}",
            scores=state.scores,
            kept_step=state.kept_step or state.steps,
            measure=task.measure,
        )
        if self.main:
            with atomic_folder(self._out) as folder:
                save(folder)
                self._learnt.write(folder, examples)
                (folder / "README.md").write_text(model_card(report), "utf-8")
            checkpoint.delete()
            self._say(report.summary())
        self._accelerator.wait_for_everyone()
        return report

    def _fingerprint(self, encoded: Iterable[object]) -> str:
        # A run may be resumed on other hardware.
        portable = replace(self.settings, device=None, precision="auto")
        digest = hashlib.sha256(repr(portable).encode())
        for row in encoded:
            digest.update(repr(row).encode())
        return digest.hexdigest()
