"""A model folder with its options: small enough to send to a worker, and free of torch."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eventlang.diagnostics import EventlangError
from eventlang.extras import require_extra
from eventlang.schema import Schema
from eventlang.scoring.collector import collector_paused
from eventlang.training.backend import Backend

_MODEL_FILES = {".safetensors", ".json", ".toml", ".model", ".txt"}


@dataclass(frozen=True)
class ModelLoader:
    folder: Path
    schema: Schema | str | None = None
    """A name may also be one of the schemas that the model was trained under."""
    device: str | None = None
    precision: str = "auto"
    beams: int = 1
    batch_size: int | None = None
    prefix: str | None = None

    @classmethod
    def of(
        cls,
        folder: str | os.PathLike[str],
        schema: Schema | str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> ModelLoader:
        """Check at once what would otherwise fail only after torch has been imported."""
        path = Path(folder).expanduser()
        if not path.is_dir():
            raise EventlangError(
                f"{folder} is not a folder; `eventlang train` makes a model folder"
            )
        if not (path / "config.json").is_file():
            raise EventlangError(f"{folder} is not a model folder: it has no config.json")
        # Workers need not share this process's working directory.
        if isinstance(schema, os.PathLike) or (isinstance(schema, str) and os.path.isfile(schema)):
            schema = Schema.load(schema)
        loader = cls(path.absolute(), schema, **options)
        if loader.beams < 1 or (loader.batch_size is not None and loader.batch_size < 1):
            raise EventlangError("beams and batch_size must be 1 or more")
        return loader

    @collector_paused()
    def __call__(self, threads: int | None) -> Backend:
        require_extra("model")
        from eventlang.training.manifest import Manifest

        # A wrong folder shows before the seconds that importing torch takes.
        if manifest := Manifest.read(self.folder):
            manifest.require("extract", self.folder)
        if manifest and manifest.method == "pipeline":
            from eventlang.pipeline.backend import PipelineBackend

            if self.beams != 1 or self.prefix is not None:
                raise EventlangError(
                    "a pipeline model decodes nothing, so it takes no beams or prefix"
                )
            return PipelineBackend.load(
                self.folder,
                manifest,
                self.schema,
                device=self.device,
                precision=self.precision,
                batch_size=self.batch_size,
                threads=threads,
            )
        from eventlang.model.backend import Seq2SeqBackend

        return Seq2SeqBackend.load(
            self.folder,
            manifest,
            self.schema,
            device=self.device,
            precision=self.precision,
            beams=self.beams,
            batch_size=self.batch_size,
            prefix=self.prefix,
            threads=threads,
        )

    def default_threshold(self) -> float:
        from eventlang.training.manifest import Manifest

        return manifest.threshold if (manifest := Manifest.read(self.folder)) else 0.0

    def settings(self) -> dict[str, Any]:
        """All that predictions depend on. The model counts by its content, not its place."""
        model = hashlib.sha256()
        for path in sorted(self.folder.iterdir()):
            if path.suffix in _MODEL_FILES and path.is_file():
                with path.open("rb") as file:
                    model.update(hashlib.file_digest(file, "sha256").digest())
        schema = self.schema
        if isinstance(schema, Schema):
            schema = f"checksum {hashlib.sha256(schema.to_toml().encode()).hexdigest()[:16]}"
        return {
            "the model's checksum": model.hexdigest()[:16],
            "--schema": schema,
            "--device": self.device,
            "--precision": self.precision,
            "--beams": self.beams,
            "--batch-size": self.batch_size,
            "--prefix": self.prefix,
        }
