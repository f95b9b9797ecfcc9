"""The runner's own cost: start-up, many small tasks, a rerun, and a second worker."""

import json
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from grnkit import load_result
from harness import command, print_table

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "own-data"


def recipe(folder, genes, networks, repeats, **sections):
    path = Path(folder, "recipe.yaml")
    simulated = {
        "networks": {"use": "random", "with": {"genes": genes}, "repeat": networks},
        "data": {"use": "linear", "repeat": repeats},
    }
    path.write_text(json.dumps({"recipe": 1, "evaluators": "ranking"} | simulated | sections))
    return path


def start_up(label, *arguments):
    times = []
    for _ in range(6):
        with TemporaryDirectory() as out:
            times.append(command(*(str(each).format(out=out) for each in arguments))[0])
    return label, median(times[1:])


def small_tasks(count):
    """Overhead is all the wall time on one worker that is spent outside the tasks."""
    with TemporaryDirectory() as folder:
        path, out = recipe(folder, 5, count // 100, 100, methods="correlation"), Path(folder, "out")
        whole, megabytes = command("run", path, "--out", out, "--jobs", 1)
        inside = load_result(out).scores.seconds.sum()
        return (
            f"{count:,}",
            whole,
            1e3 * (whole - inside) / count,
            megabytes,
            command("run", path, "--out", out)[0],
        )


def workers():
    with TemporaryDirectory() as folder:
        path = recipe(folder, 100, 20, 10, methods="convex", priors={"use": "synthetic", "repeat": 5})
        one, two = (command("run", path, "--out", f"{folder}/{jobs}", "--jobs", jobs)[0] for jobs in (1, 2))
    return "1,200 convex paths of 100 genes", one, two, one / two


if __name__ == "__main__":
    own = "infer", EXAMPLE / "expression.csv", "--design", EXAMPLE / "design.csv", "--out", "{out}"
    commands = [
        ("`--help`", "--help"),
        ("`infer` on the tutorial's table", *own),
        ("The same with a prior", *own, "--prior", EXAMPLE / "prior.csv"),
        ("`run quickstart`", "run", "quickstart", "--out", "{out}"),
    ]
    print_table(["Command", "Seconds"], (start_up(*each) for each in commands))
    print()
    header = ["Tasks", "Seconds", "Overhead a task (ms)", "Peak (MB)", "Rerun (s)"]
    print_table(header, map(small_tasks, (10_000, 100_000)))
    print()
    print_table(["Sweep", "One worker (s)", "Two (s)", "Speed-up"], [workers()])
