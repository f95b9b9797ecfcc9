"""The recipes that come with grnkit."""

from pathlib import Path

import grnkit


def shipped_recipes() -> dict[str, Path]:
    # A wheel puts them beside the package; an editable install reads the checkout's own.
    parent = Path(grnkit.__file__).parents[1]
    folder = next(
        (parent / name for name in ("grnkit_recipes", "recipes") if (parent / name).is_dir()), parent
    )
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}
