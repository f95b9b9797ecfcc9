"""The commands that use a finished network: `score` and `predict`."""

import json
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from grnkit.cli import parameters
from grnkit.cli.parameters import FILE, assignments

if TYPE_CHECKING:
    from grnkit.model.design import Kind


@click.command()
@click.argument("edges", type=FILE)
@click.option("--truth", type=FILE, required=True, help="The reference network.")
@parameters.aliases
@click.option(
    "--evaluator", default="ranking", show_default=True, metavar="NAME", help="See `grnkit plugins`."
)
@assignments("--option", "options", "An option of the evaluator.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def score(
    edges: Path,
    truth: Path,
    aliases: tuple[Path, ...],
    evaluator: str,
    options: dict[str, str],
    as_json: bool,
) -> None:
    """Score a list of edges, ours or another tool's, against a reference.

    EDGES may also be the --out folder of `grnkit infer`.
    """
    from grnkit.components import Evaluator, Trial
    from grnkit.contracts import evaluated
    from grnkit.io.edge_lists import read_ranking_and_truth
    from grnkit.recipe.document import typed
    from grnkit.recipe.options import build, option_nodes
    from grnkit.registry import EVALUATORS, installed
    from grnkit.result.loader import EDGES

    edges = edges / EDGES if edges.is_dir() else edges
    registry, given = installed(), typed(options, "--option")
    kind = registry.find(EVALUATORS, evaluator)
    scorer = cast(Evaluator, build(kind, option_nodes(given, kind), given, registry))
    network, reference = read_ranking_and_truth(edges, truth, aliases)
    for note in dict.fromkeys((*network.notes, *reference.notes)):
        click.echo(f"Note: {note}", err=True)
    scores = {k: v for k, v in evaluated(scorer, Trial(network, reference)).items() if isinstance(v, float)}
    if as_json:
        click.echo(json.dumps({name: value if isfinite(value) else None for name, value in scores.items()}))
        return
    for name, value in scores.items():
        if isfinite(value) and not name.endswith("_chance"):
            chance = scores.get(f"{name}_chance")
            click.echo(f"{name:<22}{value:8.4g}" + ("" if chance is None else f"   chance {chance:.4g}"))


@click.command()
@click.argument("result", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("perturbations", nargs=-1, required=True)
@click.option("--kind", help="knockout, knockdown, overexpression or inhibitor.  [default: as in the data]")
def predict(result: Path, perturbations: tuple[str, ...], kind: str | None) -> None:
    """Print the changes that an inferred network expects from new perturbations.

    RESULT is the --out folder of `grnkit infer`. Each of PERTURBATIONS is a gene, or several as in A+B.
    The table has a row for each gene, largest change first. Changes are in the data's own units, or in
    log2 where the data were counts or fold changes.
    """
    import numpy as np

    from grnkit.errors import InputError
    from grnkit.io.cells import line
    from grnkit.result.loader import load_result

    network = load_result(result).network()
    if network.response is None:
        raise InputError(
            f"{result} cannot predict: its data have no steady state that perturbs a measured gene."
        )
    changes = network.predict(perturbations, kind=cast("Kind | None", kind and kind.lower()))
    order = np.argsort(-np.abs(changes).max(axis=1), kind="stable")
    rows = (line([network.genes[row], *(float(f"{x:.6g}") + 0.0 for x in changes[row])]) for row in order)
    click.echo("".join([line(["gene", *perturbations]), *rows]), nl=False)
