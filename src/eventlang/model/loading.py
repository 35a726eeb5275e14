"""Load a T5 or BART checkpoint, and add tokens to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from transformers import MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING, AddedToken

from eventlang.diagnostics import EventlangError
from eventlang.engine.stacks import FAMILIES
from eventlang.training.pretrained import load_checkpoint


def load_pretrained(name: str | Path) -> tuple[Any, Any]:
    """The model, in fp32, and its tokenizer, from a folder or the Hugging Face Hub."""

    def class_for(config: Any) -> Any:
        if config.model_type not in FAMILIES:
            raise EventlangError(
                f"{name} is a {config.model_type} model; use a T5 or BART one. "
                "An encoder such as BERT is trained with --method pipeline"
            )
        return MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING[type(config)]

    return load_checkpoint(name, class_for)


@torch.no_grad()
def add_tokens(model: Any, tokenizer: Any, descriptions: Mapping[str, str]) -> None:
    """Add the tokens that are new, each starting out near the words that describe it."""
    vocabulary = tokenizer.get_vocab()
    new = [token for token in descriptions if token not in vocabulary]
    words = [tokenizer.encode(" " + descriptions[token], add_special_tokens=False) for token in new]
    tokenizer.add_tokens([AddedToken(token, special=True) for token in new], special_tokens=True)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        # Flan-T5 has an output table of its own, yet its config says tied, and resizing obeys that.
        reading, writing = model.get_input_embeddings(), model.get_output_embeddings()
        model.config.tie_word_embeddings = reading.weight is writing.weight
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    for table in {model.get_input_embeddings().weight, model.get_output_embeddings().weight}:
        for token, ids in zip(new, words, strict=True):
            rows = table[ids]
            mean = rows.mean(0)
            table[tokenizer.convert_tokens_to_ids(token)] = (
                mean * rows.norm(dim=1).mean() / mean.norm()
            )
