"""`eventlang dataset build`, `overlap` and `fetch`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from typing import Literal

import click

from eventlang.cli.common import (
    from_option,
    json_option,
    note,
    out_option,
    print_diagnostics,
    schema_option,
    seed_option,
    skip_invalid_option,
)
from eventlang.cli.progress import progress, working
from eventlang.diagnostics import InputError
from eventlang.reporting import printable
from eventlang.schema import Schema


@click.group("dataset")
def command() -> None:
    """Fetch corpora, build BioT2E and BioE2T from them, and find leaks.

    \b
    Example:
      eventlang dataset build cg13 pc13 --out data
    """


def _report_skipped(error: InputError) -> None:
    print_diagnostics(error.diagnostics)


@command.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@out_option("DIR", "A new or empty folder.", required=True)
@click.option(
    "--hold-out",
    multiple=True,
    metavar="PATH",
    help="More documents whose articles and sentences must stay out. May be repeated.",
)
@click.option(
    "--negatives",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.5,
    show_default=True,
    metavar="SHARE",
    help="The share of BioT2E's rows that have no events.",
)
@click.option(
    "--split-by",
    type=click.Choice(["article", "row"]),
    default="article",
    show_default=True,
    help="`row` is the paper's split, which puts an article on several sides.",
)
@seed_option
@from_option
@schema_option
@skip_invalid_option
@json_option
def build(
    corpora: tuple[str, ...],
    out: str,
    hold_out: tuple[str, ...],
    negatives: float,
    split_by: Literal["article", "row"],
    seed: int,
    source_format: str | None,
    schema: Schema | None,
    skip_invalid: bool,
    as_json: bool,
) -> None:
    """Build BioT2E and BioE2T, split 90/5/5.

    CORPUS is a folder or file of documents, a folder with train and devel sets, or a folder of
    those. Nothing from a devel or test set gets into the rows, through any of the corpora.

    \b
    Example:
      eventlang dataset build cg13 mlee --out data --seed 1
    """
    from eventlang.corpus.dataset.build import build_datasets
    from eventlang.corpus.dataset.display import format_manifest
    from eventlang.corpus.dataset.output import write_datasets

    datasets = build_datasets(
        corpora,
        hold_out=hold_out,
        negatives=negatives,
        split_by=split_by,
        seed=seed,
        schema=schema,
        format=source_format,
        on_error=_report_skipped if skip_invalid else None,
        progress=partial(progress, unit="documents"),
    )
    write_datasets(datasets, out)
    print(json.dumps(datasets.manifest) if as_json else format_manifest(datasets.manifest))


@command.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option("--list", "show_all", is_flag=True, help="Print each shared article and sentence.")
@from_option
@skip_invalid_option
@json_option
def overlap(
    first: str,
    second: str,
    show_all: bool,
    source_format: str | None,
    skip_invalid: bool,
    as_json: bool,
) -> None:
    """Find the articles and sentences that two corpora share.

    A and B may also be dataset files. Exits with 1 if they share any.

    \b
    Example:
      eventlang dataset overlap mlee/train cg13/devel
    """
    from eventlang.corpus.dataset.overlap import find_overlap

    on_error = _report_skipped if skip_invalid else None
    with working("comparing"):
        found = find_overlap(first, second, source_format, on_error)
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        for kind, shared, (ours, theirs) in (
            ("articles", found.articles, found.article_counts),
            ("sentences", found.sentences, found.sentence_counts),
        ):
            print(f"Shared {kind}: {len(shared):,} (of {ours:,} and {theirs:,})")
            for item in shared if show_all else ():
                print(f"  {printable(item)}")
    if found.articles or found.sentences:
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("name")
@click.option(
    "--cache",
    metavar="DIR",
    help="Where corpora are kept.  [default: $EVENTLANG_CACHE, or the system's cache folder]",
)
@click.option(
    "--mirror",
    metavar="URL",
    help="Download URL/NAME.tar.gz instead.  [default: $EVENTLANG_MIRROR, or the corpus's home]",
)
def fetch(name: str, cache: str | None, mirror: str | None) -> None:
    """Download a public corpus and print its folder.

    NAME is ge08, ge11, epi11, id11, ge13, cg13, pc13, gro13 or mlee. Its licence goes to stderr.

    \b
    Example:
      eventlang stats "$(eventlang dataset fetch cg13)"
    """
    from eventlang.corpus.dataset.fetch import fetch_corpus, home_of, licence_files

    home = home_of(name)
    note(f"Home: {home.url}\nLicence: {home.licence}. The articles keep their own copyright.")
    folder = fetch_corpus(name, cache, mirror, progress=sys.stderr.isatty())
    for path in licence_files(folder)[:1]:
        note(f"Full terms: {path}")
    print(folder)
