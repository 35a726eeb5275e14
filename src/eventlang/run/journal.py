"""The finished shards of an unfinished job, kept in a folder beside its target."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eventlang.diagnostics import Diagnostic, EventlangError
from eventlang.extras import require_extra
from eventlang.files import atomic_write
from eventlang.graph import EventGraph
from eventlang.run.shards import Shard
from eventlang.training.backend import Prediction

FORMAT_VERSION = 1
_JOB_FILE = "job.json"


def journal_folder(target: Path) -> Path:
    if target.is_dir() and not os.access(target.parent, os.W_OK):
        # A container's output folder is often the only place that it may write to.
        return target / ".unfinished"
    return target.parent / f"{target.name}.unfinished"


class Journal:
    """A file for each shard, which holds its predictions and a digest of its input.

    A resumed job reads its input from the start and takes from here what it can. So the input
    may be a pipe, and the output any format.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_grown = False
        self._earlier = self.shard_numbers()

    def shard_numbers(self) -> set[int]:
        return {int(path.stem) for path in self.folder.glob("[0-9]*.shard")}

    def empty_scratch(self) -> Path:
        """A folder for this run's drafts, cleared of those of a killed run."""
        scratch = self.folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        return scratch

    def record(self, shard: Shard, predictions: list[Prediction]) -> None:
        record = {"input": _digest(shard), "predictions": [_dump(p) for p in predictions]}
        with atomic_write(self._path(shard)) as file:
            file.write(json.dumps(record))
        self.has_grown = True

    def lookup(self, shard: Shard) -> list[Prediction] | None:
        """What an earlier run predicted for this shard, if it got that far."""
        if shard.number not in self._earlier:
            return None
        self._earlier.remove(shard.number)
        try:
            record = json.loads(self._path(shard).read_bytes())
            digest, predictions = record["input"], [_load(p) for p in record["predictions"]]
        except ValueError, KeyError, TypeError:
            # A power cut can tear a file. Its shard is simply run again.
            return None
        if digest != _digest(shard):
            first, last = shard.parts[0].document.id, shard.parts[-1].document.id
            raise _refusal(self.folder, f"the input has changed (documents {first} to {last})")
        return predictions

    def check_all_used(self) -> None:
        """Call at the end of the input, which must not come before the earlier run's shards end."""
        if self._earlier:
            raise _refusal(self.folder, "the input has become shorter")

    def _path(self, shard: Shard) -> Path:
        return self.folder / f"{shard.number:08}.shard"


@contextmanager
def open_journal(target: Path, settings: Mapping[str, Any], resume: bool) -> Iterator[Journal]:
    """The target's journal, removed once the block succeeds. `settings` must not change."""
    require_extra("model", "filelock")
    from filelock import FileLock, Timeout

    folder = journal_folder(target)
    _check_is_ours(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise EventlangError(f"another job is writing {target} right now") from None
    journal = Journal(folder)
    finished = False
    try:
        if not journal.shard_numbers():
            with atomic_write(folder / _JOB_FILE) as file:
                json.dump({"version": FORMAT_VERSION, "settings": settings}, file, indent=2)
        elif resume:
            _check_settings(folder, settings)
        else:
            raise EventlangError(
                f"{target} has an unfinished job. Continue it with --resume, "
                f"or delete {folder} to start again"
            )
        yield journal
        finished = True
    finally:
        lock.release()
        if finished or not journal.shard_numbers():
            # The settings go last: without them, the rest could not be told from a user's files.
            shutil.rmtree(folder / "scratch", ignore_errors=True)
            for path in folder.glob("[0-9]*.shard"):
                path.unlink()
            shutil.rmtree(folder, ignore_errors=True)
        elif journal.has_grown:
            logging.getLogger("eventlang").warning("the work so far is kept for --resume")


def _check_is_ours(folder: Path) -> None:
    if folder.exists() and not (folder / _JOB_FILE).exists():
        names = (path.name for path in folder.iterdir())
        if any(name != "lock" and _JOB_FILE not in name for name in names):
            raise EventlangError(f"{folder} is in the way of this job's journal; move it")


def _check_settings(folder: Path, settings: Mapping[str, Any]) -> None:
    try:
        job = json.loads((folder / _JOB_FILE).read_bytes())
        if job["version"] > FORMAT_VERSION:
            raise _refusal(folder, "a newer version of eventlang started this job")
        earlier = dict(job["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise _refusal(folder, f"{_JOB_FILE} is damaged") from error
    changes = [
        f"{name} was {earlier.get(name)} and is now {value}"
        for name, value in settings.items()
        if earlier.get(name) != value
    ]
    if changes:
        raise _refusal(folder, "; ".join(changes))


def _refusal(folder: Path, reason: str) -> EventlangError:
    return EventlangError(f"cannot resume: {reason}. Undo that, or delete {folder} to start again")


def _digest(shard: Shard) -> str:
    places = [(part.document.id, part.spans) for part in shard.parts]
    passages = [
        (text, [(entity.type, entity.offsets) for entity in entities or ()])
        for text, entities in shard.passages
    ]
    return hashlib.sha256(json.dumps([places, passages]).encode()).hexdigest()


def _dump(prediction: Prediction) -> list[Any]:
    graph, confidences, cut_short, diagnostics = prediction
    scores = [confidences[event] for event in graph.all_events()]
    return [graph.to_json() if graph.events else None, scores, cut_short, diagnostics]


def _load(record: list[Any]) -> Prediction:
    text, scores, cut_short, diagnostics = record
    graph = EventGraph.from_json(text) if text else EventGraph()
    confidences = dict(zip(graph.all_events(), scores, strict=True))
    return Prediction(graph, confidences, cut_short, tuple(Diagnostic(*d) for d in diagnostics))
