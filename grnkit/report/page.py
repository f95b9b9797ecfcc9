"""The page itself: one file that needs no network."""

from base64 import b64encode
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from grnkit.io.cells import rounded
from grnkit.report import charts, drawing
from grnkit.report.canvas import Picture, styled, words
from grnkit.result.answer import Answer
from grnkit.result.summary import Summary
from grnkit.run.preflight import Examined

TOP_EDGES = 25
MOST_PICTURES = 20

_environment = Environment(
    loader=PackageLoader("grnkit.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_environment.filters |= {
    "number": rounded,
    "thousands": "{:,}".format,
    "words": words,
    "base64": lambda content: b64encode(content).decode(),
    "prior_name": charts.prior_name,
    "estimate_in": lambda name, tally: tally.estimate(name),
}
_template = _environment.get_template("report.html.jinja")


def write_report(
    folder: Path,
    manifest: Mapping[str, Any],
    summary: Summary,
    examined: list[Examined],
    answer: Answer | None,
) -> None:
    """`report.html`, and each of its figures in `figures/`."""
    with styled():
        drawn = [drawing.network_picture(answer.network)] if answer else []
        covered = [drawing.coverage_picture(answer.prior, answer.network)] if answer and answer.prior else []
        made = list(islice(charts.figures(summary), MOST_PICTURES))
    figures = [each for each in made if isinstance(each, Picture)]
    pictures: dict[str, Picture] = {}
    for each in (*drawn, *covered, *figures):
        pictures[each.name if each.name and each.name not in pictures else f"figure-{len(pictures)}"] = each
    (folder / "figures").mkdir()
    for name, each in pictures.items():
        (folder / "figures" / f"{name}.svg").write_bytes(each.svg)
    page = _template.render(
        manifest=manifest,
        plan=summary.plan,
        summary=summary,
        examined=examined,
        answer=answer,
        top_edges=answer and _top_edges(answer),
        drawn=drawn,
        covered=covered,
        figures=figures,
        crowded=[each for each in made if isinstance(each, str)],
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def _top_edges(answer: Answer) -> dict[str, list[Any]]:
    """The columns of the table of top edges."""
    network = answer.network
    regulator, target, score, weight = network.edges(TOP_EDGES).first(TOP_EDGES)
    effects = {1: "activates", -1: "inhibits", 0: "not selected"}
    columns: dict[str, list[Any]] = {
        "Regulator": [network.genes[gene] for gene in regulator],
        "Effect": [
            effects[(w > 0) - (w < 0)] if network.signed or not w else "regulates" for w in weight.tolist()
        ],
        "Target": [network.genes[gene] for gene in target],
        "Score": score.tolist(),
        "Weight": weight.tolist(),
    }
    if answer.prior:
        columns["Prior's confidence"] = answer.prior.look_up(regulator, target).tolist()
    if answer.control:
        columns["Score without the prior"] = answer.control.look_up(regulator, target).score.tolist()
    if answer.truth:
        columns["In the reference"] = [
            "yes" if w else "no" for w in answer.truth.look_up(regulator, target).weight
        ]
    return columns
