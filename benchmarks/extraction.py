"""Extraction speed on CG13 test, from text to grounded events, against stock generate and
CTranslate2. Loading is not timed. Every side may use all cores, and the peers get their best
batch size.
"""

import argparse
import os
import random
import re
import tempfile
import time
import warnings
from pathlib import Path

import psutil
import torch
import transformers as hf
from common import data_folder, print_table

import eventlang
from eventlang.corpus.sentences import sentence_spans
from eventlang.model.prompts import Prompter
from eventlang.training.budgets import MAX_NEW_TOKENS
from eventlang.training.hardware import uses_bf16
from eventlang.training.manifest import Manifest

BRACKET_TOKENS = 121
"""The average length of a CG13 sentence's gold bracket string, in T5 tokens."""
CORES = len(os.sched_getaffinity(0))


def rate(job, sentences):
    start = time.perf_counter()
    job(sentences)
    return len(sentences) / (time.perf_counter() - start)


def peak_gigabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1e6


def ours(folder, documents, sentence_count):
    with eventlang.Extractor.load(folder, jobs=CORES) as extractor:
        extractor.extract(["Cells grow."] * 2000)
        start = time.perf_counter()
        extractor.extract(documents)
        seconds = time.perf_counter() - start
        workers = psutil.Process().children(recursive=True)
        return sentence_count / seconds, max(map(peak_gigabytes, workers))


def stock_generate(folder):
    dtype = torch.bfloat16 if uses_bf16("auto", torch.device("cpu")) else torch.float32
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=dtype)
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    manifest = Manifest.read(Path(folder))
    prompter = Prompter(tokenizer, manifest.notation, next(iter(manifest.lessons.values())))
    constraint, budget = prompter.constraint, MAX_NEW_TOKENS[manifest.notation]

    def run(sentences, batch_size):
        ordered = sorted(sentences, key=len)
        for start in range(0, len(ordered), batch_size):
            texts = ordered[start : start + batch_size]
            prompts = {"input_ids": [prompter.prompt(text).tokens for text in texts]}
            inputs = tokenizer.pad(prompts, return_tensors="pt")
            arguments = constraint.generate_arguments(texts, max_new_tokens=budget)
            list(map(constraint.decode, model.generate(**inputs, **arguments), texts, strict=True))

    return run


def ctranslate2_rates(base, sentences):
    import ctranslate2

    tokenizer = hf.AutoTokenizer.from_pretrained(base)
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(base)
        converter.convert(folder, quantization="int8", force=True)
        translator = ctranslate2.Translator(
            folder, compute_type="int8", inter_threads=CORES, intra_threads=1
        )

    def run(texts, batch_size):
        translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(texts).input_ids],
            max_batch_size=batch_size,
            beam_size=1,
            min_decoding_length=BRACKET_TOKENS,
            max_decoding_length=BRACKET_TOKENS,
        )

    return {
        size: rate(
            lambda texts, size=size: run(texts, size), sentences[: max(128, 2 * CORES * size)]
        )
        for size in (16, 32, 64, 128)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder written by `eventlang train`")
    parser.add_argument("--ctranslate2", metavar="BASE", help="also time this base model in it")
    parser.add_argument("--documents", type=int, default=200, help="how many eventlang is given")
    parser.add_argument("--sample", type=int, default=128, help="sentences for stock generate")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[4, 16, 64])
    options = parser.parse_args()
    hf.utils.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "max_new_tokens cut")

    corpus = eventlang.read_documents(data_folder() / "corpora/cg13/test")
    documents = [document.text for document in corpus][: options.documents]
    sentences = [text[start:end] for text in documents for start, end in sentence_spans(text)]
    random.Random(0).shuffle(sentences)
    sample = sentences[: options.sample]

    our_rate, memory = ours(options.model, documents, len(sentences))
    rows = [(f"eventlang, {CORES} processes of at most {memory:.2f} GB", our_rate, our_rate)]
    generate = stock_generate(options.model)
    generate(sample[:2], 2)
    for size in options.batch_sizes:
        peer = rate(lambda texts, size=size: generate(texts, size), sample)
        rows.append((f"stock generate, batches of {size}", peer, our_rate))
    if options.ctranslate2:
        for size, peer in ctranslate2_rates(options.ctranslate2, sentences).items():
            rows.append((f"CTranslate2 int8, batches of {size}", peer, our_rate))

    extractor, singles = eventlang.Extractor.load(options.model), sample[: options.sample // 3]
    extractor.extract(sentences[-2:])
    our_single = rate(lambda texts: [extractor.extract([text]) for text in texts], singles)
    rows.append(("eventlang, one sentence at a time", our_single, our_single))
    peer = rate(lambda texts: generate(texts, 1), singles)
    rows.append(("stock generate, one sentence at a time", peer, our_single))
    print_table(
        ["Runtime", "Sentences/s", "Our lead"],
        [(name, f"{peer:.1f}", f"{own / peer:.1f}x") for name, peer, own in rows],
    )


if __name__ == "__main__":
    main()
