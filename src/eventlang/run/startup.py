"""A quicker start and end for the commands that load transformers or nltk."""

import atexit
import gc
import sys

# Only the kg extra uses the first three. triton comes with torch on Linux and serves torch.compile,
# which we do not use; once frozen, it would report its objects as leaks when the process ends.
HIDDEN = ("pandas", "scipy", "sklearn", "triton")
_IMPORTERS = ("nltk", "torch", "transformers")


def make_process_lean() -> None:
    """Hide the libraries that would be imported only because they are installed.

    The importers remember what they found, so this cannot be undone: it is only for a process
    that runs one command and ends. It does nothing once any of them has been loaded.
    """
    if not any(name in sys.modules for name in (*HIDDEN, *_IMPORTERS)):
        # None is the import system's own mark for a module that is not there.
        sys.modules.update(dict.fromkeys(HIDDEN))  # type: ignore[arg-type]
        # Python would spend over a second collecting torch's objects, just before the process ends.
        atexit.register(gc.freeze)
