"""Plugins in a Python file that is not installed."""

import ast
import sys
from hashlib import sha256
from pathlib import Path
from types import ModuleType

LOCAL_MODULES = "grnkit_local_"


def import_file(path: Path) -> ModuleType:
    """Run a Python file as a module named after its contents, which workers can then import alike."""
    source = path.read_bytes()
    name = LOCAL_MODULES + sha256(source).hexdigest()[:16]
    if name not in sys.modules:
        if str(path.parent) not in sys.path and len(with_helpers(path)) > 1:
            # Last, so that a stray file of the user's cannot hide a library.
            sys.path.append(str(path.parent))
        sys.modules[name] = module = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def with_helpers(path: Path) -> list[Path]:
    """The file, and the modules and packages in its folder that it imports, directly or through them."""
    files = [path]
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = (
                    [each.name for each in node.names] if isinstance(node, ast.Import) else [node.module]
                )
                for name in (module.partition(".")[0] for module in modules if module):
                    found = [*path.parent.glob(f"{name}.py"), *sorted(path.parent.glob(f"{name}/**/*.py"))]
                    files += [each for each in found if each not in files]
    return files
