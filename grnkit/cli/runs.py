"""The commands that run recipes: `infer`, `run` and `check`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grnkit.cli import parameters
from grnkit.cli.parameters import FILE, assignments

if TYPE_CHECKING:
    from grnkit.recipe.schema import Recipe


@click.command()
@click.argument("data")
@click.option("--design", type=FILE, help="A table with the columns `sample` and `target`.")
@click.option("--prior", "priors", metavar="FILE", multiple=True, help="STRING, FunCoup or an edge list.")
@parameters.aliases
@click.option("--truth", metavar="FILE", help="A reference network to score against.")
@click.option("--method", metavar="NAME", help="See `grnkit plugins`.  [default: bayes]")
@assignments("--option", "options", "An option of the method. See `grnkit describe NAME`.")
@assignments("--data-option", "data_options", "An option of the data's reader, such as scale=counts.")
@assignments("--prior-option", "prior_options", "An option of the prior's reader.")
@click.option(
    "--evaluator", "evaluators", metavar="NAME", multiple=True, help="Score with this too, such as held-out."
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Seeds all randomness.  [default: 0]"
)
@parameters.timeout
@parameters.jobs
@parameters.out
def infer(out: Path | None, jobs: int | None, timeout: float | None, **request: Any) -> None:
    """Infer one network from your data.

    DATA is an expression table, a GeneNetWeaver folder, a MIDAS file or an .h5ad file. In place of a file,
    DATA, --prior and --truth also take a plugin's name.
    """
    from grnkit.cli.request import Request

    recipe = Request(**request).recipe()
    _run(
        recipe, out or Path("results", Path(request["data"]).resolve().name.partition(".")[0]), jobs, timeout
    )


@click.command()
@click.argument("recipe")
@parameters.variables
@parameters.timeout
@click.option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster.")
@parameters.jobs
@parameters.out
def run(recipe: str, variables: dict[str, str], out: Path | None, **how: Any) -> None:
    """Run a recipe file, or a shipped recipe by name.

    Finished tasks are kept, so the same command resumes a run that was stopped.
    """
    from grnkit.recipe.schema import load_recipe

    _run(load_recipe(recipe, variables), out or Path("results", Path(recipe).stem), **how)


@click.command()
@click.argument("recipe")
@parameters.variables
def check(recipe: str, variables: dict[str, str]) -> None:
    """Count a recipe's tasks and check it, without running them."""
    from grnkit.cli.terminal import reporting
    from grnkit.recipe.plan import Plan
    from grnkit.recipe.schema import load_recipe
    from grnkit.run.runner import check_plan

    with reporting():
        plan = Plan(load_recipe(recipe, variables))
        click.echo(
            f"{plan.count} task{'s' * (plan.count > 1)} on {plan.datasets} dataset{'s' * (plan.datasets > 1)}"
        )
        check_plan(plan)
    click.echo("The recipe is ready to run.")


def _run(
    recipe: "Recipe", out: Path, jobs: int | None, timeout: float | None, scheduler: str | None = None
) -> None:
    from grnkit.cli.terminal import print_result, reporting
    from grnkit.run.runner import run_recipe

    with reporting() as shown:
        result = run_recipe(
            replace(recipe, timeout=timeout or recipe.timeout), out, jobs=jobs, scheduler=scheduler
        )
    print_result(result, shown)
    sys.exit(1 if result.failed else 0)
