"""Plugins in a local file, of less usual shapes."""

from grnkit import load_result

SCORER = """
from pathlib import Path
import numpy as np
from grnkit import Evaluator, hookimpl
from constants_beside import BASE

class Told(Evaluator):
    name = "told"
    files: dict[str, Path] = {}

    def evaluate(self, trial):
        told = BASE + sum(float(path.read_text()) for path in self.files.values())
        return {"told": told, "patchy": np.inf if len(trial.data.samples) > 6 else 1.0}

class Odd(Told):
    name = "odd"
    matrix: np.ndarray | None = None

@hookimpl
def grnkit_evaluators():
    return [Told, Odd]
"""


def write(study, here, **sections):
    (here / "scorer.py").write_text(SCORER)
    (here / "constants_beside.py").write_text("BASE = 1")
    return study.write(plugins="[ideas.py, scorer.py]", **sections)


def test_edits_to_a_helper_module_or_a_file_in_a_mapping_are_seen(grnkit, study, here):
    recipe = write(study, here, evaluators="{use: told, with: {files: {a: a.txt}}}")
    for name, text, told in [
        ("a.txt", "10", 11),
        ("a.txt", "20", 21),
        ("constants_beside.py", "BASE = 30", 50),
    ]:
        (here / name).write_text(text)
        grnkit("run", recipe, "--out", "out")
        assert set(load_result("out").scores.told) == {told}


def test_means_say_what_they_leave_out_and_count_a_repeated_network_once(grnkit, study, here):
    (here / "net.tsv").write_text(
        "regulator\ttarget\tsign\n" + "".join(f"G{k}\tG{k + 1}\t+\n" for k in range(5))
    )
    recipe = write(
        study,
        here,
        networks="{use: file, with: {path: net.tsv}, repeat: 3}",
        data="{use: linear, sweep: {replicates: [1, 2]}}",
        evaluators="told",
    )
    assert "patchy is undefined or infinite in 3 of 6 tasks" in grnkit("run", recipe, "--out", "out")
    assert set(load_result("out").summary.networks) == {1}


def test_an_option_of_an_unusable_type_is_blamed_on_its_plugin(grnkit, study, here):
    assert "evaluator odd has an option whose type" in grnkit(
        "check", write(study, here, evaluators="odd"), status=2
    )


def test_every_level_of_a_method_is_tried_before_the_work(grnkit, study):
    assert "500" in grnkit("check", study.write(methods="{use: convex, sweep: {links: [5, 500]}}"), status=2)
    assert "control's label" in grnkit("check", study.write(priors="{use: synthetic, label: none}"), status=2)
