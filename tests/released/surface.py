"""Lists the public surface: arguments, members of results, flags and JSON keys.

A release is pinned by the part of its surface that its manual shows:

    cd tests/released; PYTHONPATH=RELEASE/src python surface.py RELEASE > surface-COMMIT.json
"""

import contextlib
import inspect
import io
import json
import re
import sys
import tempfile
import warnings
from pathlib import Path

import caronfox as cf
from caronfox.cli import COMMANDS, run

PRIORS = "Gamma", "LogNormal", "LogUniform", "Uniform"
MGG = "--beta=1 --c=1 --eta=40"
JSON_COMMANDS = {
    "generate": f"generate {MGG} --seed=1 --out=g.txt",
    "generate shards": f"generate {MGG} --seed=1 --out=shards/",
    "describe": "describe g.txt",
    "describe shards": "describe shards",
    "expect": f"expect {MGG}",
    "expect gg": "expect --model=gg --sigma=0.5 --tau=1 --eta=40",
    "fit": "fit g.txt --model=mgg --seed=1 --draws=32 --out=fit.nc",
    "fit blend": "fit g.txt --seed=1 --draws=32 --model=blend --components=2",
    "fit directed": "fit g.txt --model=gg --seed=1 --draws=32 --directed --out=directed.nc",
    "fit two-mode": "fit g.txt --model=gg --seed=1 --draws=32 --two-mode --out=two-mode.nc",
    "expect directed": "expect --from=directed.nc",
    "expect two-mode": "expect --from=two-mode.nc",
    "describe all": "describe g.txt --directed --structure",
    "twin directed": "twin g.txt --directed --seed=1 --out=twin.txt",
    "twin two-mode": "twin g.txt --two-mode --seed=1 --out=twin.txt",
    "split": "split g.txt --seed=1 --train=train.txt",
    "check": "check g.txt --model=mgg --seed=1 --graphs=5",
    "compare": "compare g.txt --seed=1 --splits=2",
    "forecast": "forecast fit.nc --scale=2",
    "report": "report fit.nc --graphs=20 --out=report.html",
}


def printed(command):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        assert run(command.split()) == 0, command
    return out.getvalue()


def key_paths(value, path=""):
    """Such as "parameters.beta.median". Keys that are data, as degrees are, become "*"."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if not isinstance(value, dict):
        return set()
    paths = {key: path + ("*" if key.isdigit() else key) for key in value}
    inner = (key_paths(value[key], f"{own}.") for key, own in paths.items())
    return set(paths.values()).union(*inner)


def arguments(function):
    """Each argument as [name, kind, default]. The default of a required one is null."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def results():
    """One of every kind of object that the library returns."""
    mgg = cf.MixedGeneralizedGamma(beta=1, c=1, eta=40)
    gg = cf.GeneralizedGamma(sigma=0.5, tau=1, eta=40)
    check = cf.check("g.txt", model="mgg", graphs=5, seed=1)
    return {
        "MixedGeneralizedGamma": mgg,
        "GeneralizedGamma": gg,
        "Blend": cf.Blend([mgg, gg]),
        "ParetoGeneralizedGamma": cf.ParetoGeneralizedGamma(sigma=0.5, tau=1, tail=2, eta=40),
        "TwoMode": cf.TwoMode(mgg, gg),
        "Directed": cf.load_fit("directed.nc").measure(),
        "NullTest": check.fit.test(lambda graph: graph.n_edges, graphs=5, seed=1),
        "Graph": check.train,
        "Model": cf.Model(),
        "Fit": check.fit,
        "Check": check,
        "Prediction": check.prediction,
        "Comparison": cf.compare("g.txt", splits=2, seed=1),
        "Forecast": check.fit.forecast(scale=2),
        "Expectation": cf.expect(mgg),
        "SizeBiased": cf.size_biased(mgg, 10, seed=1),
        **{name: getattr(cf.priors, name)(1, 2) for name in PRIORS},
    }


def library():
    """Every public name and member, with its arguments if it is called."""
    found = {name: getattr(cf, name) for name in cf.__all__}
    for module in cf.datasets, cf.plots, cf.priors:
        prefix = module.__name__.removeprefix("caronfox.")
        found |= {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}
    for kind, result in results().items():
        members = (name for name in dir(result) if not name.startswith("_"))
        found |= {f"{kind}.{name}": getattr(result, name) for name in members}

    def is_called(name, value):
        is_error = inspect.isclass(value) and issubclass(value, Exception)
        return callable(value) and not is_error and name not in ("Graph", "Fit")

    return {n: arguments(value) if is_called(n, value) else None for n, value in found.items()}


def tables():
    """The keys and columns of the library's dictionaries and tables."""
    fit = cf.load_fit("fit.nc")
    return {
        "Fit.settings": sorted(fit.settings),
        "Fit.draws": sorted(fit.draws),
        "Fit.summary": list(fit.summary()),
        "Fit.sociability": list(fit.sociability()),
        "Graph.info": sorted(key_paths(cf.read_graph("g.txt").info)),
        "generated Graph.info": sorted(key_paths(fit.generate(seed=1).info)),
        "generate_shards": sorted(key_paths(cf.generate_shards(fit.measure(), "more", seed=1))),
    }


def surface():
    quiet = warnings.catch_warnings(action="ignore", category=cf.CaronFoxWarning)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), quiet:
        keys = {
            name: sorted(key_paths(json.loads(printed(f"{command} --json"))))
            for name, command in JSON_COMMANDS.items()
        }
        found = {"json": keys, "tables": tables(), "library": library()}
    helps = {command: printed(f"{command} --help") for command in COMMANDS}
    flags = {c: sorted(set(re.findall(r"--[a-z][a-z-]*", text))) for c, text in helps.items()}
    return found | {"flags": flags}


def words_shown(root):
    """Every name and flag that the manual sets as code."""
    pages = [Path(root, "README.md"), *Path(root, "docs").glob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    code = " ".join(block for _, block in re.findall(r"(`+)(.+?)\1", text, flags=re.DOTALL))
    return set(re.findall(r"--[a-z][a-z-]*", code)) | set(re.findall(r"\w+", code))


def is_shown(name, words):
    """Of a dotted name or a flag. A key such as `tau_2` is shown by its stem, or with M."""
    stem = re.sub(r"(_\d+|_side\d)$", "", name.rpartition(".")[2])
    return stem == "*" or bool({stem, f"{stem}_M", stem.replace("--no-", "--")} & words)


def shown(found, words):
    """That part of a surface. The manual leaves a function's arguments to its docstring."""
    library = {name: value for name, value in found["library"].items() if is_shown(name, words)}
    return {"library": library} | {
        part: {name: [k for k in keys if is_shown(k, words)] for name, keys in found[part].items()}
        for part in ("json", "tables", "flags")
    }


if __name__ == "__main__":
    parts = [
        f'"{part}": {{\n'
        + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items())
        + "\n}"
        for part, entries in shown(surface(), words_shown(sys.argv[1])).items()
    ]
    print("{" + ",\n".join(parts) + "}")
