"""The cold Studham study, report included, against one cvxpy solve for each of its networks."""

from statistics import mean
from tempfile import TemporaryDirectory

from convex_peers import cvxpy_seconds, example
from grnkit import load_result, thread_count
from harness import command, print_table

LEVELS = 381


def race(jobs: int, one_solve: float) -> list[object]:
    with TemporaryDirectory() as folder:
        elapsed, megabytes = command("run", "studham-2014", "--out", f"{folder}/out", "--jobs", jobs)
        networks = LEVELS * len(load_result(f"{folder}/out").scores)
    by_cvxpy = networks * one_solve
    return [jobs, f"{networks:,}", elapsed, by_cvxpy, by_cvxpy / elapsed, megabytes]


if __name__ == "__main__":
    # This also leaves the kernels compiled, which happens once per install.
    one_solve = mean(cvxpy_seconds(*example(20, design)) for design in ("single", "double", "double-twice"))
    header = ["Jobs", "Networks", "grnkit (s)", "cvxpy (s)", "Times cvxpy", "Peak memory per process (MB)"]
    print_table(header, (race(jobs, one_solve) for jobs in sorted({1, thread_count()})))
    print(f"\nThe cvxpy time is that of one solve, {1e3 * one_solve:.1f} ms, times the number of networks.")
