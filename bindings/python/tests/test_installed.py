"""What every way of installing must give. It needs nothing but the package and pytest."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

from support import hash_of, programs_of_the_manual

import pathwave


def command(*words, **keywords):
    program = shutil.which("pathwave", path=sysconfig.get_path("scripts"))
    return subprocess.run(
        [program, *words], capture_output=True, text=True, check=False, **keywords
    )


def test_the_quick_start_gives_the_golden_hash():
    source, names = programs_of_the_manual()[0], {}
    assert source.count("\n") <= 15
    exec(source, names)
    assert hash_of(names["paths"]) == "4c95c7ac3ac78e33"


def test_the_command_solves_on_the_gpu_too(tmp_path, backend):
    (tmp_path / "map.txt").write_text(".2.\n")
    words = f"solve map.txt --from 0,0 --to 2,0 --format jsonl --backend {backend}".split()
    answer = json.loads(command(*words, cwd=tmp_path).stdout)
    assert answer == {"status": "found", "cost": 3, "path": [[0, 0], [2, 0]]}


def test_the_command_fails_with_a_status_and_a_message():
    ended = command("solve", "nowhere.map", "--from", "0,0", "--to", "1,1")
    assert ended.returncode != 0
    assert "nowhere.map" in ended.stderr and "Traceback" not in ended.stderr
    assert command("--version").stdout == f"pathwave {pathwave.__version__}\n"


def test_the_types_come_along():
    assert {"py.typed", "_native.pyi"} <= {it.name for it in Path(pathwave.__path__[0]).iterdir()}
