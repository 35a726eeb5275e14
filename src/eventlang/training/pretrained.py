"""Load a Hugging Face checkpoint without unpickling anything or running its code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer

from eventlang.diagnostics import EventlangError
from eventlang.scoring.checkpoints import load_weights, quietly

_TOKENIZER_FILES = ("tokenizer.json", "spiece.model", "vocab.json", "vocab.txt")


def load_checkpoint(name: str | Path, class_for: Callable[[Any], Any]) -> tuple[Any, Any]:
    """The model, in fp32, and its tokenizer, from a folder or the Hugging Face Hub.

    `class_for(config)` gives the class to load it with, or raises for a model of the wrong kind.
    """
    if Path(name).is_dir():
        _check_folder(Path(name))
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        model_class = class_for(config)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        attention = "sdpa" if model_class._supports_sdpa else "eager"
        model, missing = load_weights(model_class, name, attention)
    except EventlangError:
        raise
    except Exception as error:
        # A damaged file can make the libraries raise nearly anything, bare Exception included.
        reason = str(error).strip().partition("\n")[0]
        raise EventlangError(f"cannot load a model from {name}: {reason}") from error
    if missing:
        raise EventlangError(f"{name} lacks {len(missing)} of its weights, such as {missing[0]}")
    return model, tokenizer


def save_checkpoint(model: Any, tokenizer: Any, folder: Path) -> None:
    with quietly():
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def refuse_nan(scores: torch.Tensor) -> None:
    if not scores.isfinite().all():
        raise EventlangError("the model's scores are not numbers (NaN): its weights are broken")


def _check_folder(folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise EventlangError(f"{folder} is not a model folder: it has no config.json")
    if not any(folder.glob("*.safetensors")) or (folder / "adapter_config.json").exists():
        raise EventlangError(
            f"{folder} has no complete weights as .safetensors. Pickled ones (.bin) can run code "
            "and are never loaded: if you trust them, load and save them once with transformers"
        )
    # transformers would otherwise make up an empty vocabulary without a word.
    if not any((folder / name).is_file() for name in _TOKENIZER_FILES):
        raise EventlangError(f"{folder} has no tokenizer: copy the base model's files into it")
