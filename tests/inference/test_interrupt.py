"""Part of a fit never replaces the files of a whole one."""

import signal
from pathlib import Path

import caronfox as cf
from caronfox.inference.checkpoint import Checkpoint


def test_ctrl_c_leaves_finished_files_and_can_be_resumed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cf.write_graph(cf.generate(cf.GeneralizedGamma(sigma=0.5, tau=1, eta=40), seed=1), "g.txt")
    outputs = "--out=fit.nc", "--share=model.json", "--sociability=nodes.csv"
    command = "fit", "g.txt", "--model=gg", "--chains=1", "--draws=48", *outputs
    assert cli(*command, "--seed=1").status == 0
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def interrupt(self, run, now=False, save=Checkpoint.save):
        if run.window == 3 and run.length:
            signal.raise_signal(signal.SIGINT)
        save(self, run, now=True)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", interrupt)
        patch.setattr("caronfox.inference.driver._ROUND_SECONDS", 0)
        stopped = cli(*command, "--seed=2")
    assert (stopped.status, "fit.nc holds a finished fit" in stopped.err) == (130, True)
    assert before == {path: path.read_bytes() for path in before}
    assert cli(*command, "--resume").status == 0
    assert cf.load_fit("fit.nc").settings["seed"] == 2
