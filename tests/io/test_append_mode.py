"""Saved fits that another tool has opened for writing."""

import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import h5netcdf
import h5py
import pytest

import caronfox as cf
from caronfox.fits.consistency import is_consistent
from caronfox.fits.fit import posterior_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = sorted(FIXTURES.glob("fit-v1*.nc"))


def with_netcdf4(path, mode):
    return pytest.importorskip("netCDF4").Dataset(path, mode)


TOOLS = pytest.mark.parametrize("tool", [h5py.File, h5netcdf.File, with_netcdf4])


def same(one, other):
    return one.to_datatree().identical(other.to_datatree()) and one.settings == other.settings


@TOOLS
def test_a_new_file_keeps_its_checksum(tool, tmp_path):
    fit, path = cf.load_fit(RELEASED[0]), tmp_path / "fit.nc"
    fit.save(path)
    before = path.read_bytes()
    with warnings.catch_warnings(action="error", category=cf.CaronFoxWarning):
        with tool(path, "a"):
            assert same(cf.load_fit(path), fit)
        assert path.read_bytes() == before
        assert same(cf.load_fit(path), fit)


@TOOLS
@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_a_released_file_loses_its_checksum_and_opens(tool, released, tmp_path):
    path = Path(shutil.copy(released, tmp_path))
    tool(path, "a").close()
    assert path.read_bytes() == released.read_bytes()[:-32]
    with pytest.warns(cf.CaronFoxWarning, match="lost its checksum.*save it again"):
        assert same(cf.load_fit(path), cf.load_fit(released))


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_weights_that_underflow_are_not_taken_for_damage():
    fit = cf.fit([(0, 1)], model=cf.Model("gg", fixed={"sigma": 0.99999}), seed=1, draws=16)
    assert fit.draws["largest_weight"].min() == 0
    assert is_consistent(posterior_of(fit))


def test_damage_to_a_new_file_is_refused(tmp_path):
    path = tmp_path / "fit.nc"
    cf.load_fit(RELEASED[0]).save(path)
    whole = path.read_bytes()
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 199)
    )
    for damaged in (*flipped, whole[:-32], whole[:-32] + bytes(32), whole + b"\0"):
        path.write_bytes(damaged)
        with pytest.raises(cf.ReadError):
            cf.load_fit(path)


LOSE_SECTORS = """
import sys
from pathlib import Path
import h5py, pytest
import caronfox as cf

source, path = map(Path, sys.argv[1:])
whole, tree, refused = source.read_bytes()[:-32], cf.load_fit(source).to_datatree(), 0
for start in range(0, len(whole), 512):
    sector = whole[start : start + 512]
    path.write_bytes(whole[:start] + bytes(len(sector)) + whole[start + 512 :])
    try:
        assert cf.load_fit(path).to_datatree().identical(tree), start
    except cf.ReadError:
        refused += 1
assert refused > 30

first_label = whole.index(b"GCOL")
with h5py.File(source) as file:
    first_length = file["sociability/label"].id.get_offset()
for start, wrong in (first_label + 16, bytes(16)), (first_length, b"\\xff" * 4):
    path.write_bytes(whole[:start] + wrong + whole[start + len(wrong) :])
    with pytest.raises(cf.ReadError, match="its text cannot be read"):
        cf.load_fit(path)
"""


def test_with_no_checksum_a_lost_sector_is_refused_or_held_nothing(tmp_path):
    """In a process of its own, since nothing else can end a hang inside HDF5."""
    arguments = LOSE_SECTORS, FIXTURES / "fit-v1.nc", tmp_path / "fit.nc"
    subprocess.run([sys.executable, "-Wignore", "-c", *arguments], check=True, timeout=300)
