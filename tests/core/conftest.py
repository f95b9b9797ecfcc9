import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from grnkit.cli import main

PLUGINS = Path(__file__).with_name("trial_plugins.py")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def grnkit(here):
    """The command line, in this process."""

    def call(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return call


@pytest.fixture
def launch(here):
    """The command line, in a process of its own."""
    started = []

    def start(*arguments, **settings):
        command = [sys.executable, "-m", "grnkit", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen(command, **pipes, **settings))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


class Study:
    """A small recipe on the plugins of `trial_plugins.py`, which log each inference."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "ideas.py").write_text(PLUGINS.read_text())

    def write(self, **sections):
        usual = {
            "networks": "{use: random, with: {genes: 6}, repeat: 2}",
            "data": "linear",
            "methods": "noisy",
        }
        lines = {"recipe": 1, "plugins": "ideas.py", **usual, "evaluators": "ranking", **sections}
        (self.folder / "study.yaml").write_text("".join(f"{key}: {text}\n" for key, text in lines.items()))
        return "study.yaml"

    def calls(self):
        """The inferences since the last time of asking."""
        log = self.folder / "calls.log"
        calls = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return calls

    def scores(self, out="out"):
        rows = [line.split("\t") for line in (self.folder / out / "scores.tsv").read_text().splitlines()]
        timing = rows[0].index("seconds")
        return [row[:timing] + row[timing + 1 :] for row in rows]


@pytest.fixture
def study(here):
    return Study(here)
