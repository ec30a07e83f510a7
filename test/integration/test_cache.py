"""The cache of compiled code is only a speed-up: whatever befalls it, a start still works."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNELS = """
from astar_planner.core.kernels import kernel

@kernel
def double(x):
    return 2 * x
"""
REPORT = "print(*map(double, {}), 'compiled', len(double.stats.cache_misses))"
COMPILED, LOADED = "42 0.5 compiled 2", "42 0.5 compiled 0"
# Writes then fail after their first bytes, as on a full disk.
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))"
# A numba whose cache has other insides.
OTHER_NUMBA = """
from numba.core import caching, dispatcher

class Opaque:
    def __init__(self, function, real=caching.FunctionCache):
        cache = real(function)
        self.cache_path = cache.cache_path
        self.load_overload, self.save_overload = cache.load_overload, cache.save_overload

dispatcher.FunctionCache = Opaque
"""


class Starts:
    """Runs fresh processes that share a cache."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        self.environment = os.environ | {
            "NUMBA_CACHE_DIR": str(self.cache),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": str(folder),
        }
        (folder / "small.py").write_text(KERNELS)

    def begin(self, code):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-c", code]
        return subprocess.Popen(command, cwd=ROOT, env=self.environment, text=True, **pipes)

    def finish(self, process):
        output, self.log = process.communicate()
        assert process.returncode == 0, self.log
        return output.strip()

    def begin_doubling(self, prelude="", values=(21, 0.25)):
        return self.begin(f"{prelude}\nfrom small import double\n{REPORT.format(values)}")

    def double(self, prelude=""):
        return self.finish(self.begin_doubling(prelude))

    def files(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())


@pytest.fixture
def starts(tmp_path):
    return Starts(tmp_path)


def with_zeroed_machine_code(contents):
    """Damage that leaves the file a valid pickle."""
    code = contents.find(b"\x7fELF") + 64
    return contents[:code] + bytes(200) + contents[code + 200 :]


DAMAGE = {
    "empty": lambda _: b"",
    "cut in half": lambda contents: contents[: len(contents) // 2],
    "garbage": lambda contents: contents[::-1],
    "zeroed machine code": with_zeroed_machine_code,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_files_are_compiled_again_and_mended(starts, damage):
    assert starts.double() == COMPILED
    for file in starts.files():
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [starts.double(), starts.double()] == [COMPILED, LOADED]
    assert not starts.log


def test_one_signature_never_runs_anothers_code(starts):
    assert starts.double() == COMPILED
    first, second = (file for file in starts.files() if b"\x7fELF" in file.read_bytes())
    shutil.copy(first, second)
    assert [starts.double(), starts.double()] == ["42 0.5 compiled 1", LOADED]


def test_a_search_survives_one_damaged_file(starts):
    code = "from astar_planner import GridSearch\n"
    code += "print(GridSearch([[1, 1, 1]]).find((0, 0), (2, 0)).cost)"

    def search():
        return float(starts.finish(starts.begin(code))), starts.log.count("Compiling")

    assert search() == (2, 1)
    largest = max(starts.files(), key=lambda file: file.stat().st_size)
    largest.write_bytes(b"")
    assert [search(), search()] == [(2, 1), (2, 0)]


def test_a_full_disk_is_mentioned_once_and_leaves_no_litter(starts):
    assert starts.double(FULL_DISK) == COMPILED
    assert ["NUMBA_CACHE_DIR" in line for line in starts.log.splitlines()] == [True]
    assert not starts.files()
    assert [starts.double(), starts.double()] == [COMPILED, LOADED]


def test_files_that_can_be_neither_read_nor_replaced(starts):
    assert starts.double() == COMPILED
    for file in starts.files():
        file.unlink()
        file.mkdir()  # this stops even root
    assert starts.double() == COMPILED


def test_no_folder_is_writable(starts):
    starts.environment["XDG_CACHE_HOME"] = str(starts.cache)
    for folder in (starts.cache, starts.folder / "__pycache__"):
        folder.touch()  # a file in the way stops even root
    assert starts.double() == COMPILED
    assert "no folder is writable" in starts.log


def test_the_folder_is_lost_after_the_import(starts):
    prelude = f"import shutil, small; cache = {str(starts.cache)!r}\n"
    assert starts.double(prelude + "shutil.rmtree(cache); open(cache, 'w').close()") == COMPILED


def test_simultaneous_starts_leave_a_whole_cache(starts):
    orders = [(21, 0.25), (0.25, 21)] * 2
    processes = [starts.begin_doubling(values=order) for order in orders]
    answers = [starts.finish(process).split()[:2] for process in processes]
    assert answers == [["42", "0.5"], ["0.5", "42"]] * 2
    assert starts.double() == LOADED


def test_an_upgrade_frees_the_room_of_the_old_kernels(starts):
    assert starts.double() == COMPILED
    before = starts.files()
    (starts.folder / "small.py").write_text(KERNELS.replace("2 * x", "x + x"))
    assert starts.double() == COMPILED
    assert len(starts.files()) == len(before)
    assert not set(starts.files()) & set(before)


def test_only_an_edit_that_reaches_a_kernel_compiles_it_again(starts):
    source = (
        KERNELS.replace("2 * x", "times(x)")
        + """
@kernel
def times(x):
    return FACTORS.second * x

from collections import namedtuple
FACTORS = namedtuple("Factors", "first second")(3, 2)
Factors = type(FACTORS)
"""
    )

    def run(*edit):
        (starts.folder / "small.py").write_text(source.replace(*edit))
        return starts.double()

    assert run("", "") == COMPILED
    assert run("@kernel", "# moved down\nOTHER = 1\n@kernel") == LOADED
    assert run("times(x):", 'times(x):\n    "Explained."') == LOADED
    assert run("(3, 2)", "(3, 4)") == "84 1.0 compiled 2"
    assert run("first second", "second first") == "63 0.75 compiled 2"
    assert run(".second", ".first") == "63 0.75 compiled 2"


def test_an_argument_whose_fields_change_places_compiles_again(starts):
    def run(fields):
        source = f"from collections import namedtuple\nPair = namedtuple('Pair', {fields!r})\n"
        (starts.folder / "small.py").write_text(source + KERNELS.replace("2 * x", "2 * x.a"))
        return starts.finish(starts.begin("from small import *; print(double(Pair(1, 2)))"))

    assert [run("a b"), run("b a")] == ["2", "4"]


def test_numbas_public_cache_serves_where_the_private_parts_are_absent(starts):
    assert [starts.double(OTHER_NUMBA), starts.double(OTHER_NUMBA)] == [COMPILED, LOADED]
