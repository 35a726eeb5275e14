import gzip
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from eventlang.corpus.dataset import fetch
from eventlang.diagnostics import EventlangError

FILES = {
    "top/LICENSE": b"Invented terms.",
    "top/original-data/train/PMID-1.txt": b"Aa binds.",
    "top/original-data/devel/PMID-2.txt": b"Bb binds.",
    "top/elsewhere/notes.txt": b"",
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The URL of a server on loopback that serves tmp_path."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def pack(path, files):
    """A file whose content is None is a symbolic link."""
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if content is None:
                member.type, member.linkname = tarfile.SYMTYPE, "PMID-1.txt"
            member.size = len(content or b"")
            archive.addfile(member, io.BytesIO(content or b""))


def test_a_corpus_is_fetched_once_with_its_licence(tmp_path, mirror, run):
    pack(tmp_path / "cg13.tar.gz", FILES)
    result = run("dataset", "fetch", "CG13", "--cache", tmp_path / "cache", "--mirror", mirror)
    folder = tmp_path / "cache/corpora/cg13"
    assert result.stdout == f"{folder}\n"
    assert "CC BY-SA 3.0" in result.stderr
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert files == {"LICENSE", "train/PMID-1.txt", "devel/PMID-2.txt"}
    (tmp_path / "cg13.tar.gz").unlink()
    assert fetch.fetch_corpus("cg13", tmp_path / "cache", mirror) == folder


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(fetch, "MOST_BYTES", 20_000)
    monkeypatch.setattr(fetch, "MOST_FILES", 5)


def test_an_archive_at_both_limits_is_unpacked(tmp_path, mirror, low_limits):
    rest = bytes(20_000 - sum(map(len, FILES.values())))
    pack(tmp_path / "cg13.tar.gz", {**FILES, "top/original-data/test/a.txt": rest})
    assert (fetch.fetch_corpus("cg13", tmp_path, mirror) / "test/a.txt").read_bytes() == rest


def test_a_download_of_no_announced_size_is_stopped(tmp_path, mirror, low_limits, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "send_header", lambda *_: None)
    (tmp_path / "cg13.tar.gz").write_bytes(bytes(20_001))
    with pytest.raises(EventlangError, match="larger than 20,000 bytes"):
        fetch.fetch_corpus("cg13", tmp_path, mirror)


@pytest.mark.parametrize("sent", [b"", b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nabc"])
def test_a_server_that_falls_silent_is_given_up(tmp_path, mirror, monkeypatch, sent):
    given_up = threading.Event()

    def stall(handler):
        handler.wfile.write(sent)
        given_up.wait(60)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", stall)
    monkeypatch.setattr(fetch, "_TIMEOUT_SECONDS", 0.2)
    with pytest.raises(EventlangError, match=r"could not download .* timed out"):
        fetch.fetch_corpus("cg13", tmp_path, mirror)
    given_up.set()
    assert [path.name for path in tmp_path.rglob("*")] == ["corpora"]


def test_a_changed_byte_is_noticed(tmp_path, mirror):
    path = tmp_path / "cg13.tar.gz"
    pack(path, FILES)
    stored = gzip.compress(gzip.decompress(path.read_bytes()), compresslevel=0)
    path.write_bytes(stored.replace(b"Aa binds", b"Ab binds"))
    with pytest.raises(EventlangError, match="not a usable archive of cg13: CRC"):
        fetch.fetch_corpus("cg13", tmp_path, mirror)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({**FILES, "top/original-data/train/../../../x": b"x"}, "unsafe name"),
        ({**FILES, "top/original-data/train/link.txt": None}, "not a plain file"),
        ({**FILES, "top/large": bytes(20_000)}, "holds over 20,000 bytes"),
        ({**FILES, "top/a": b"", "top/b": b""}, "holds over 5 files"),
        ({**FILES, "top/original-data/train/more/PMID-1.txt": b""}, "two files for 'train/PMID-1"),
        ({**FILES, f"top/original-data/train/{'a' * 300}": b""}, "overlong name"),
        ({"a" * 2_000_000: b""}, "headers or its padding are too long"),
        (bytes(20_001), "larger than 20,000 bytes"),
        ({"top/LICENSE": b"x"}, "no files under"),
        (b"<html>Moved</html>", "not a usable archive"),
        (None, "404"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_leaves_nothing(tmp_path, mirror, low_limits, files, words):
    if isinstance(files, dict):
        pack(tmp_path / "cg13.tar.gz", files)
    elif files:
        (tmp_path / "cg13.tar.gz").write_bytes(files)
    with pytest.raises(EventlangError, match=words):
        fetch.fetch_corpus("cg13", tmp_path / "cache", mirror)
    assert [path.name for path in (tmp_path / "cache").rglob("*")] == ["corpora"]


def test_an_unknown_name_gets_a_hint(tmp_path, mirror):
    with pytest.raises(EventlangError, match=r"did you mean .?mlee"):
        fetch.fetch_corpus("mleee", tmp_path, mirror)
