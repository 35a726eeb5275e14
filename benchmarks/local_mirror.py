"""A mirror for `dataset fetch` on loopback, for every_command.py.

Imports are late, so that they add nothing to the memory of the calls that are timed.
"""

import os
import subprocess
import sys
from contextlib import contextmanager

_ADDRESS = "EVENTLANG_BENCHMARK_MIRROR"
"""The variable that hands the server's address to the processes that are timed."""


def write_archive(folder, path):
    """The folder as the training set of a corpus, laid out as its home has it."""
    import tarfile

    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(folder, "corpus/original-data/train")


def mirror_of(folder):
    """The URL of a folder that lies right inside the one that is served."""
    return f"{os.environ[_ADDRESS]}/{folder.name}"


@contextmanager
def serving(folder):
    """In a process of its own, since a child starts with its parent's peak memory."""
    command = [sys.executable, __file__]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            os.environ[_ADDRESS] = server.stdout.readline().strip()
            os.environ["no_proxy"] = "127.0.0.1"
            yield
        finally:
            server.terminate()


def main():
    from http.server import HTTPServer, SimpleHTTPRequestHandler

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
