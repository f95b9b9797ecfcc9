"""A new plugin package, from the templates in this folder."""

import re
from importlib.metadata import distributions
from pathlib import Path
from string import Template

from grnkit.errors import InputError
from grnkit.registry import ROLES

TEMPLATES = Path(__file__).parent
SWEEPS = {
    "network": "{genes: [10, 20]}",
    "data": "{noise: [0.01, 0.1]}",
    "prior": "{share: [0.2, 0.8]}",
    "method": "{alpha: [0.01, 0.1, 1]}",
    "evaluator": "{top: [10, 20]}",
}
USUAL_ENTRIES = {
    "network": "random",
    "data": "linear",
    "prior": "synthetic",
    "method": "convex",
    "evaluator": "ranking",
}


def write_plugin(folder: Path, kind: str) -> str:
    """Write the package into a new or empty folder, and give its component's name."""
    name = folder.resolve().name.replace(" ", "-")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_.][A-Za-z0-9]+)*", name):
        raise InputError(f"'{name}' cannot name a package. Use letters, digits and hyphens, as in my-method.")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty, and nothing in it will be replaced. Name a new folder.")
    words = re.split(r"[-_.]", name)
    # Installing a package would replace any other of the same name.
    taken = name.lower() == "grnkit" or any(distributions(name=name))
    entries = USUAL_ENTRIES | {kind: f'{{use: "{name}", sweep: {SWEEPS[kind]}}}'}
    values = {
        "name": name,
        "kind": kind,
        "distribution": f"{name}-plugin" if taken else name,
        "module": "_".join([*words, "plugin"]).lower(),
        "Class": "".join(word[0].upper() + word[1:] for word in words),
        "entries": "\n".join(f"{role.key}: {entries[role.column]}" for role in ROLES),
    }
    if re.search(rf"\b{values['Class']}\b", f"{_template(f'{kind}.py').template} None True False"):
        values["Class"] += "Plugin"
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "recipe.yaml": "recipe.yaml",
        f"{values['module']}.py": f"{kind}.py",
        f"tests/test_{values['module']}.py": "test.py",
    }
    (folder / "tests").mkdir(parents=True)
    for file, template in files.items():
        (folder / file).write_text(_template(template).substitute(values), encoding="utf-8")
    return name


def _template(name: str) -> Template:
    return Template((TEMPLATES / f"{name}.template").read_text(encoding="utf-8"))
