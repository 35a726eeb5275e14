"""Load Hugging Face weights safely and quietly. It lies below `training`, for the metrics' sake."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

# Checkpoints may lack these, and nothing here reads them.
_UNUSED_WEIGHTS = ("final_logits_bias", "pooler.")


def load_weights(model_class: Any, name: str | Path, attention: str) -> tuple[Any, list[str]]:
    """The model in fp32, with nothing unpickled or run, and the weights that it lacks."""
    with quietly():
        model, report = model_class.from_pretrained(
            name,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            # The checkpoint may otherwise name a kernel to download and run.
            attn_implementation=attention,
            output_loading_info=True,
        )
    return model, sorted(k for k in report["missing_keys"] if not k.startswith(_UNUSED_WEIGHTS))


@contextmanager
def quietly() -> Iterator[None]:
    """transformers draws its bars even into a log file, and lists each weight it has no use for."""
    enabled, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if enabled:
            logging.enable_progress_bar()
