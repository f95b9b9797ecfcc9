import os

import pytest

BROKEN = {
    "missing": ("import no_such_library", "No module named 'no_such_library'"),
    "quitter": ("raise SystemExit('bye')", "SystemExit: bye"),
    "thrower": ("@hookimpl\ndef grnkit_methods(): raise KeyError('oops')", "KeyError: 'oops'"),
    "muddled": ("@hookimpl\ndef grnkit_methods(): return [3]", "must return a list of Method classes"),
    "misspelt": ("@hookimpl\ndef grnkit_method(): return []", "unknown hook 'grnkit_method'"),
    "idle": ("", "fills no hook"),
    "verbless": (
        "class M(Method): name = 'm'\n@hookimpl\ndef grnkit_methods(): return [M]",
        "M must define infer",
    ),
}
RIVAL = """
from grnkit_plugins.zscore import Zscore
class Rival(Zscore): name = "convex"
@hookimpl
def grnkit_methods(): return [Rival]
"""


@pytest.fixture
def troubled(here, launch):
    """The command line, with a distribution of broken plugins and one whose name clashes."""
    sources = {name: source for name, (source, _) in BROKEN.items()} | {"rival": RIVAL}
    info = here / "site" / "trouble-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: trouble\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[grnkit]\n" + "".join(f"{n} = trouble_{n}\n" for n in sources))
    for name, source in sources.items():
        (here / "site" / f"trouble_{name}.py").write_text(f"from grnkit import Method, hookimpl\n{source}")

    def call(*arguments):
        process = launch(*arguments, env=os.environ | {"PYTHONPATH": str(here / "site")})
        return process.communicate(timeout=120)[0], process.returncode

    return call


def test_broken_plugins_are_listed_with_their_causes(troubled):
    output, status = troubled("plugins")
    lines = {line.split()[0]: line for line in output.splitlines()}
    assert status == 0
    assert all(cause in lines[name] for name, (_, cause) in BROKEN.items())
    assert {"bayes", "trouble:convex", "grnkit-framework:convex"} <= lines.keys()


def test_a_clash_needs_the_full_name_and_all_else_works(troubled):
    infer = ("infer", "linear", "--truth", "random", "--method")
    output, status = troubled(*infer, "convex")
    assert (status, "'trouble:convex'" in output) == (2, True)
    output, status = troubled(*infer, "missing")
    assert (status, "no_such_library" in output) == (2, True)
    assert troubled(*infer, "trouble:convex")[1] == 0
    assert troubled("check", "quickstart")[1] == 0


def test_every_built_in_loads():
    from grnkit.registry import installed

    assert installed().failures == []
