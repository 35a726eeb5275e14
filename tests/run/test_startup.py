import gc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import eventlang
from eventlang.run.startup import HIDDEN
from eventlang.scoring.collector import collector_paused

PROGRAM = """
import sys
from importlib.util import find_spec
from eventlang.cli.main import main
{first}
sys.argv = ["eventlang", "{command}", "--help"]
main({arguments}standalone_mode=False)
print(find_spec("scipy") is not None, find_spec("triton") is not None)
"""


@pytest.mark.parametrize(
    ("command", "arguments", "first", "found"),
    [
        ("score", "", "", False),
        ("score", "", "sys.modules['transformers'] = sys", True),
        ("score", "sys.argv[1:], ", "", True),
        ("train", "", "", True),
    ],
    ids=["the program", "an importer has looked", "called by a program", "train may need them"],
)
def test_only_the_program_itself_hides_libraries(tmp_path, command, arguments, first, found):
    (tmp_path / "scipy.py").touch()
    (tmp_path / "triton.py").touch()
    program = PROGRAM.format(command=command, arguments=arguments, first=first)
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output.splitlines()[-1] == f"{found} {found}"


def test_our_own_code_imports_no_hidden_library():
    statement = re.compile(rf"^\s*(from|import) ({'|'.join(HIDDEN)})\b", re.MULTILINE)
    sources = list(Path(eventlang.__file__).parent.rglob("*.py"))
    assert len(sources) > 100
    assert [path for path in sources if statement.search(path.read_text("utf-8"))] == []


def test_the_collector_resumes_only_after_the_outermost_pause():
    with collector_paused():
        with pytest.raises(KeyError), collector_paused():
            raise KeyError
        assert not gc.isenabled()
    assert gc.isenabled()
