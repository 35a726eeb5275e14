"""Open a model folder for a task whose answer is text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from eventlang.diagnostics import EventlangError
from eventlang.extras import require_extra
from eventlang.files import StrPath
from eventlang.run.loader import ModelLoader
from eventlang.scoring.collector import collector_paused

if TYPE_CHECKING:
    from eventlang.model.writer import Writer

DEFAULT_BEAMS = 4


@collector_paused()
def load_writer(
    folder: StrPath,
    task: str,
    beams: int,
    device: str | None,
    precision: str,
    batch_size: int | None,
) -> Writer:
    path = ModelLoader.of(folder, beams=beams, batch_size=batch_size).folder
    require_extra("model")
    from eventlang.training.manifest import FILE_NAME, Manifest

    if not (manifest := Manifest.read(path)):
        raise EventlangError(
            f"{folder} has no {FILE_NAME}, so eventlang did not train it: "
            f"`eventlang train --task {task} --base {folder}` can start from it"
        )
    manifest.require(task, str(folder))
    # A wrong folder shows before the seconds that importing torch takes.
    from eventlang.model.writer import Writer

    writing = manifest.writing[task]
    return Writer.load(path, writing, device, precision, beams=beams, batch_size=batch_size)
