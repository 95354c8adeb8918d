"""Compiled code is never stale or damaged. Each test runs a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from folders import flip_a_bit

import caronfox

PROBE = """
from caronfox._core.jit import kernel
from caronfox.probe_callee import callee

@kernel
def probe():
    return callee()
"""
CALLEE = """
from caronfox._core.jit import kernel
from caronfox.probe_constant import CONSTANT

@kernel
def callee():
    return CONSTANT + 10
"""
TWO_SIGNATURES = """
from caronfox._core.jit import kernel

@kernel
def doubled(x):
    return 2 * x

def probe():
    return doubled(3) + int(doubled(0.75) * 4) - 4
"""
CALL = """
from caronfox.cli.output import announce_compiling
from caronfox.probe import probe

with announce_compiling():
    print(probe())
"""


@pytest.fixture
def package(tmp_path):
    source, ignored = Path(caronfox.__file__).parent, shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(source, tmp_path / "caronfox", ignore=ignored)
    (copy / "probe.py").write_text(PROBE)
    (copy / "probe_callee.py").write_text(CALLEE)
    (copy / "probe_constant.py").write_text("CONSTANT = 1")
    return copy


def call(package, first="", **variables):
    """The probe's value in a new process, and what was said of compiling."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= {"PYTHONPATH": str(package.parent), **variables}
    command = [sys.executable, "-B", "-c", first + CALL]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout), done.stderr


def test_a_change_in_another_file_is_compiled(package):
    assert "only on first use" in call(package)[1]
    (package / "uncompiled.py").write_text("")
    assert call(package) == (11, "")
    (package / "probe_callee.py").write_text(CALLEE.replace("10", "20"))
    assert call(package)[0] == 21
    (package / "probe_constant.py").write_text("CONSTANT = 2")
    assert call(package)[0] == 22


def test_damaged_files_are_replaced(package):
    call(package)
    [data], [index] = package.rglob("probe.probe-*.nbc"), package.rglob("*.callee-*.nbi")
    flip_a_bit(data)
    index.write_bytes(index.read_bytes()[:30])
    value, said = call(package)
    assert value == 11
    assert "compiling" in said
    assert call(package) == (11, "")


def test_a_file_of_another_signature_is_not_run(package):
    (package / "probe.py").write_text(TWO_SIGNATURES)
    assert call(package)[0] == 8
    first, second = package.rglob("probe.doubled-*.nbc")
    second.write_bytes(first.read_bytes())
    value, said = call(package)
    assert value == 8
    assert "compiling" in said


def test_no_writable_folder_is_said(package):
    blocked = package / "__pycache__"
    blocked.touch()
    value, said = call(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert value == 11
    assert "on every run" in said


@pytest.mark.parametrize(
    "change",
    [
        "del caching.IndexDataCacheFile",
        "del caching.IndexDataCacheFile._save_data",
        "caching.IndexDataCacheFile._load_data = lambda self, name, more: None",
    ],
)
def test_a_changed_numba_compiles_afresh(package, change):
    value, said = call(package, f"from numba.core import caching; {change}")
    assert (value, "on every run" in said) == (11, True)
    assert not list(package.rglob("*.nbc"))
