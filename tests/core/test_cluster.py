import subprocess
import sys
import time

import pytest
from distributed import Client

from grnkit import run_recipe


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback, in a folder of their own."""
    folder = tmp_path_factory.mktemp("cluster")
    shared = ["--scheduler-file", "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *shared], cwd=folder, stderr=subprocess.DEVNULL
        )
        for command in commands
    ]
    try:
        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            address = client.scheduler.address
        yield address, processes[1], folder / "calls.log"
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_and_the_files_gives_the_same_scores(cluster, study, launch, here):
    address, worker, log = cluster
    inputs = {"bonus.txt": "shipped", "net.tsv": "A\tB\t+\nB\tC\t-\nC\tD\t+\n"}
    for name, text in inputs.items():
        (here / name).write_text(text)
    recipe = study.write(
        networks="{use: file, with: {path: net.tsv}}",
        priors="{use: synthetic, repeat: 3}",
        methods="[{use: noisy, with: {pause: 0.15, bonus: bonus.txt}, repeat: 6}]",
    )
    run_recipe(recipe, "local")
    process = launch("run", recipe, "--out", "out", "--scheduler", address)
    while process.poll() is None and not (log.exists() and len(log.read_text().splitlines()) > 3):
        time.sleep(0.02)
    # From here on, a worker that looked for the submitter's files would fail.
    for name in inputs:
        (here / name).unlink()
    worker.kill()
    assert process.poll() is None
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0, output
    assert study.scores() == study.scores("local")
