"""A clear message where an optional dependency is missing."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eventlang.diagnostics import EventlangError

_MODULES = {
    "model": ("torch", "transformers", "accelerate"),
    "metrics": ("nltk", "rouge_score", "torch", "transformers"),
    "kg": ("pykeen", "torch"),
    "cluster": ("distributed",),
}


class MissingExtraError(EventlangError, ImportError):
    """A feature needs packages that the base install leaves out."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise unless the extra's modules, or just the named ones, are installed."""
    missing = [name for name in modules or _MODULES[extra] if find_spec(name) is None]
    if missing:
        raise MissingExtraError(
            f"this needs the '{extra}' extra ({', '.join(missing)} not found). "
            f"To add it, run: {install_line(extra)}"
        )


def install_line(extra: str) -> str:
    """The command that adds an extra, from wherever this copy was installed.

    It never names the package alone: that would fetch whatever an index has under the name.
    """
    import shlex
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    origin = _origin()
    url, subdirectory = origin.get("url", ""), origin.get("subdirectory", "")
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if url and not url.startswith("file:"):
        url += f"#subdirectory={subdirectory}" if subdirectory else ""
        return f"pip install {shlex.quote(f'eventlang[{extra}] @ {url}')}"
    if url and (path := Path(url2pathname(urlsplit(url).path), subdirectory)).exists():
        editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
        return f"pip install {editable}{shlex.quote(f'{path}[{extra}]')}"
    return f"pip install '.[{extra}]' in a checkout of eventlang"


def _origin() -> dict[str, Any]:
    """The installer's record of where the package came from (PEP 610), if it left one."""
    import json
    from importlib import metadata

    try:
        record = metadata.distribution("eventlang").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        record = None
    return dict(json.loads(record or "{}"))
