import gzip
import os
from pathlib import Path

import pytest

from eventlang.diagnostics import EventlangError
from eventlang.files import atomic_folder, atomic_write, open_text, refuse_overwrite


def read(path):
    with open_text(path) as stream:
        return stream.read()


def test_reading_drops_the_bom_and_keeps_line_ends(write):
    assert read(write("a.txt", "\ufeffκ\r\nb\n")) == "κ\r\nb\n"
    assert read(write("a.txt.GZ", gzip.compress("\ufeffκ\r\n".encode()))) == "κ\r\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "café".encode("latin-1"), "not UTF-8 text .byte 0xe9 after 'caf'"),
        ("a.txt", "ND".encode("utf-16"), "not UTF-8"),
        ("a.gz", b"ND\n", "not a whole gzip file"),
        ("a.gz", gzip.compress(b"ND\n" * 99, mtime=0)[:-9], "not a whole gzip file"),
    ],
)
def test_unreadable_files_name_their_cause(write, name, content, cause):
    with pytest.raises(EventlangError, match=cause):
        read(write(name, content))


def test_a_failed_write_leaves_the_old_file_and_no_litter(write):
    write("a.txt", "old")
    with pytest.raises(KeyError), atomic_write("a.txt") as out:
        out.write("new")
        raise KeyError
    assert (read("a.txt"), os.listdir()) == ("old", ["a.txt"])


def test_a_write_keeps_the_mode_and_goes_through_a_link(write):
    os.chmod(write("a.txt", "old"), 0o640)
    os.symlink("a.txt", "link.txt")
    with atomic_write("link.txt") as out:
        out.write("new\r\n")
    assert os.path.islink("link.txt")
    assert (read("a.txt"), os.stat("a.txt").st_mode & 0o777) == ("new\r\n", 0o640)


def test_a_folder_appears_whole_or_not_at_all(write):
    with pytest.raises(KeyError), atomic_folder("out") as folder:
        (folder / "a").touch()
        raise KeyError
    assert os.listdir() == []
    with atomic_folder("out") as folder:
        (folder / "a").touch()
        assert not Path("out").exists()
    with pytest.raises(EventlangError, match="already holds files"), atomic_folder("out"):
        pass
    assert (os.listdir(), os.listdir("out")) == (["out"], ["a"])


def test_an_input_is_not_overwritten(write):
    with pytest.raises(EventlangError, match="is an input"):
        refuse_overwrite("./a.txt", [write("a.txt", "")])
