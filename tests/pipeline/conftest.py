import re
import string

import pytest


@pytest.fixture(scope="session")
def tiny_encoders(tmp_path_factory, example_corpus):
    """Folders of small untrained encoders: with word pieces, with bytes, and with no pooler."""
    import torch
    import transformers as hf

    text = " ".join(path.read_text("utf-8") for path in sorted(example_corpus.glob("*.txt")))
    pieces = [*string.printable.strip(), *(f"##{c}" for c in string.ascii_letters + string.digits)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces, *re.findall(r"\w+", text)]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    word_pieces = hf.BertTokenizer(vocab=vocabulary, do_lower_case=False)
    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    models = [
        (hf.BertConfig(vocab_size=len(vocabulary), intermediate_size=64, **size), word_pieces),
        (hf.DistilBertConfig(vocab_size=len(vocabulary), hidden_dim=64, **size), word_pieces),
        (hf.MPNetConfig(vocab_size=len(vocabulary), intermediate_size=64, **size), word_pieces),
        (
            hf.RobertaConfig(intermediate_size=64, max_position_embeddings=130, **size),
            hf.AutoTokenizer.from_pretrained("facebook/bart-base"),
        ),
    ]
    folders = {}
    for config, tokenizer in models:
        torch.manual_seed(0)
        folder = folders[config.model_type] = tmp_path_factory.mktemp(config.model_type)
        hf.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folders
