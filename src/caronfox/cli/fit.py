"""`caronfox fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from caronfox._core.words import nodes_and_edges
from caronfox.cli import output
from caronfox.cli.fit_table import print_choice, print_estimates
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions

if TYPE_CHECKING:
    from caronfox.inference.posterior import Posterior

_SETTINGS = ("seed", "method", "chains", "draws", "sample", "overlapping")  # Those that --json has.


def _print(result: "Posterior", json: bool) -> None:
    from caronfox.fits.display.overlapping import overlap_in_words
    from caronfox.models.prior_words import priors_by_name
    from caronfox.models.two_mode_space import side_models

    graph, settings, sides = result.graph, result.settings, side_models(result.model)
    parameters = {
        name: result.table[name] for name in (*result.parameter_names, *result.share_draws)
    }
    if json:
        record: dict[str, Any] = {
            "model": result.model.name,
            "components": result.model.components,
            "choice": result.choice,
            "nodes": graph.n_nodes,
            "edges": graph.n_edges,
            "converged": result.converged,
            "warnings": result.warnings,
            "nearness": result.nearness.record() if result.nearness else None,
            "priors": priors_by_name(result.space),
            "parameters": parameters,
            "monitored": {k: row for k, row in result.table.items() if k not in parameters},
        }
        if result.roles:
            record["directed"] = True
        if result.two_mode:
            record["sides"] = [
                {
                    "model": own.name,
                    "components": own.components,
                    "nodes": len(graph.degrees[graph.sides == s]),
                }
                for s, own in enumerate(sides)
            ]
        output.print_json(record | {key: settings[key] for key in _SETTINGS})
        return
    blends = [own for own in sides if own.name == "blend"]
    model = " and ".join(
        f"a blend of {' + '.join(own.components or ())}" if own in blends else own.name
        for own in sides
    )
    model = f"two modes, {model}," if result.two_mode else model
    size = nodes_and_edges(graph.n_nodes, graph.n_edges, graph.directed)
    print(f"{model} on {size} (seed {settings['seed']})")
    print_choice(result)
    print_estimates(result)
    state = "converged" if result.converged else "NOT converged"
    print(f"{state} after {settings['draws']} draws in each of {settings['chains']} chains")
    if blends:
        print("(judged on the sum of the components, which is better known than any one of them)")
    print(result.nearness or "the size of a typical draw cannot be worked out")
    if result.roles:
        print("the shares come from one short chain, on which convergence is not judged")
    if result.communities is not None:
        count = result.communities.max() + 1
        print(f"structure: {count:,} communities, a point estimate with no interval")
    if result.overlap:
        print(overlap_in_words(result))
    if settings["sample"] < 1:
        print(
            f"eta is for the whole graph, of which this is a sample with p = {settings['sample']:g}"
        )


def fit(
    file: GraphFile,
    /,
    *,
    out: Path | None = None,
    structure: bool = False,
    overlapping: bool = False,
    n_communities: int | None = None,
    memberships: Path | None = None,
    share: Path | None = None,
    communities: Path | None = None,
    sociability: Path | None = None,
    sample: float | None = None,
    method: Literal["collapsed", "hmc"] = "collapsed",
    chains: int = 4,
    draws: int | None = None,
    max_draws: int = 5000,
    hubs: int = 20,
    track: list[str] | None = None,
    resume: bool = False,
    running: ClusterOptions | None = None,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Fit a model to a network. Ctrl-C keeps the draws so far.

    Args:
        file: The graph, or - for standard input.
        out: Save the fit to this netCDF file, with a checkpoint beside it meanwhile.
        structure: Also learn communities, triangles and mixing, as a point estimate, for twins.
        overlapping: Also learn overlapping communities, for --memberships and `caronfox links`.
        n_communities: Their number, which is otherwise learnt. Implies --overlapping.
        memberships: Write each node's shares in them to this CSV or Parquet file. Implies it too.
        share: Write a JSON model, with no label and no edge, that `generate --from` takes.
        communities: Write each node's community to this CSV or Parquet file. Implies --structure.
        sociability: Write each node's weight, as mean and sd, to this CSV or Parquet file.
        sample: Keep each node with this probability while reading. Eta is for the whole graph.
        method: The sampler. hmc is the paper's, and is far slower.
        chains: The number of chains.
        draws: Draws for each chain. By default, go on until R-hat <= 1.01 and ESS >= 400.
        max_draws: Where to give up on that.
        hubs: Keep every draw of the weights of this many top nodes.
        track: Keep every draw of this node's weight, in place of the hubs'. May be repeated.
        resume: Go on from the checkpoint of --out.
    """
    from caronfox._core import seeds
    from caronfox._core.atomic import check_output
    from caronfox.fits.fit import posterior_of
    from caronfox.fits.fitting import fit as infer
    from caronfox.inference.checkpoint import Checkpoint
    from caronfox.io.writing.tables import check_table_output, write_table

    running = running or ClusterOptions()
    resolved = (model or ModelOptions()).resolve()
    if out:
        check_output(out, file)
    if sociability:
        check_table_output(sociability, file, out)
    if communities:
        check_table_output(communities, file, out, sociability)
    if share:
        check_output(share, file, out, sociability, communities)
    if memberships:
        check_table_output(memberships, file, out, sociability, communities, share)
    seed = running.seed
    if seed is None:  # The sample needs it before the fit does.
        seed = seeds.resolve(Checkpoint(out, resume).seed)
    result = infer(
        read(file, reading, sample=sample, seed=None if sample is None else seed),
        model=resolved,
        structure=structure or bool(communities),
        overlapping=overlapping or bool(memberships) if n_communities is None else n_communities,
        method=method,
        chains=chains,
        draws=draws,
        max_draws=max_draws,
        track=track or hubs,
        seed=seed,
        out=out,
        resume=resume,
        threads=running.threads,
        scheduler=running.scheduler,
        progress=True,
    )
    interrupted = result.settings["interrupted"]
    try:
        if not interrupted:  # Part of a fit must not replace the files of a whole one.
            if sociability:
                write_table(result.sociability(), sociability)
            if communities:
                write_table(result.communities(), communities)
            if memberships:
                write_table(result.memberships(), memberships)
            if share:
                output.note(result.share(share))
    finally:  # Neither a closed pipe nor a full disk costs the other its results.
        _print(posterior_of(result), running.json)
    if interrupted:
        for path in filter(None, (sociability, communities, memberships, share)):
            output.note(f"{path} was not written")
        if out:
            output.note(f"the draws so far are in {out}.checkpoint; add --resume to go on")
        raise KeyboardInterrupt
