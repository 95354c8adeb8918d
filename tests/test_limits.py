"""The limits of containers and Slurm jobs, on made-up trees, and the wording of refusals."""

import math

import pytest

import caronfox as cf
from caronfox._core import cgroups, memory, workers

V2 = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "31 24 0:27 {0} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
    "32 24 0:28 {0} /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "33 24 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def make(own, mounts, files):
        files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        for name, text in (
            files | {"proc/self/cgroup": own, "proc/self/mountinfo": mounts}
        ).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}".rstrip("\n") + "\n")

    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    workers._processors.cache_clear()
    yield make
    workers._processors.cache_clear()


def test_a_job_binds_the_groups_inside_it(machine):
    files = {
        "slurm/memory.max": 9000,
        "slurm/memory.current": 1000,
        "slurm/job/memory.max": 4000,
        "slurm/job/memory.current": 1000,
        "slurm/job/memory.stat": "anon 500\nshmem 100\nactive_file 100\ninactive_file 300",
        "slurm/job/cpu.max": "50000 100000",
        "slurm/job/step/memory.max": "max",
        "slurm/job/step/memory.current": 10,
        "slurm/job/step/cpu.max": "max 100000",
        "slurm/other/memory.max": 1,
        "slurm/other/memory.current": 0,
    }
    machine("0::/slurm/job/step", V2, files)
    assert memory.available() == 4000 - 600
    assert (workers.thread_count(None), workers.thread_count(3)) == (1, 3)
    with pytest.raises(cf.TooLargeError, match=r"3\.4 kB is free"):
        cf.generate(cf.MixedGeneralizedGamma(beta=1, c=1, eta=1e5), seed=1)


@pytest.mark.parametrize("top", ["/", "/docker/a1"])
def test_version_1_on_a_host_and_in_a_container(machine, top):
    path = f"{top.rstrip('/')}/job/step"
    files = {
        "memory/job/memory.limit_in_bytes": 4000,
        "memory/job/memory.usage_in_bytes": 1000,
        "memory/job/memory.stat": "inactive_file 0\ntotal_inactive_file 300",
        "memory/job/step/memory.limit_in_bytes": 2**63 - 4096,
        "memory/job/step/memory.usage_in_bytes": 1000,
        "cpu,cpuacct/cpu.cfs_quota_us": 250000,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "cpu,cpuacct/job/cpu.cfs_quota_us": -1,
        "cpu,cpuacct/job/cpu.cfs_period_us": 100000,
    }
    machine(f"5:cpuset:/\n4:memory:{path}\n3:cpu,cpuacct:{path}\n0::/", V1.format(top), files)
    assert (cgroups.free_memory(), cgroups.processors()) == (3300, 2.5)


def test_a_container_with_its_own_root_and_a_machine_with_no_groups(machine):
    assert cgroups.free_memory() == cgroups.processors() == math.inf
    machine("0::/", V2, {"memory.max": 500, "memory.current": 600, "cpu.max": "200000 100000"})
    assert (memory.available(), cgroups.processors()) == (0, 2)


@pytest.mark.parametrize(
    ("measure", "streams"),
    [
        (cf.resize(cf.MixedGeneralizedGamma(beta=1, c=1, eta=1), edges=1e11), True),
        (cf.resize(cf.MixedGeneralizedGamma(beta=1, c=1, eta=1), edges=1e12), False),
        (cf.GeneralizedGamma(sigma=0, tau=1e-4, eta=10), False),  # Its hubs are too large.
        (cf.GeneralizedGamma(sigma=0.5, tau=1, eta=1e200), False),
    ],
)
def test_shards_are_advised_only_where_they_would_do(measure, streams, monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "available", lambda: 4e9)
    with pytest.raises(cf.TooLargeError) as refusal:
        cf.generate(measure, seed=1)
    assert ("shards" in str(refusal.value)) == streams
    assert "inf" not in str(refusal.value)
    if not streams:
        with pytest.raises(cf.TooLargeError, match=r"can be streamed|too large a hub"):
            cf.generate_shards(measure, f"memory://{tmp_path.name}", seed=1)


@pytest.mark.parametrize("times", [1e12, 1e308])
def test_a_twin_past_all_planning_is_not_sent_to_shards(times, tmp_path):
    for out in None, tmp_path / "twin":
        with pytest.raises(cf.TooLargeError, match=r"(about 256|over a million) TB.*smaller twin$"):
            cf.twin([(0, 1), (1, 2), (2, 0), (2, 3)], times=times, out=out)
    assert not list(tmp_path.iterdir())
