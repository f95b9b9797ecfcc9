"""numba kernels that are compiled once per install, and say so. Importing this imports numba."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_unannounced: set[str] = set()


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk and free of the GIL.

    The cache misses edits to a kernel in another file, so kernels that call each other share a module.
    """

    def decorate(function: Function) -> Function:
        _unannounced.add(function.__module__)
        settings: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", **options}
        return cast(Function, numba.njit(**settings)(function))

    return decorate


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        module = event.data["dispatcher"].py_func.__module__
        if module in _unannounced:
            _unannounced.discard(module)
            logging.getLogger(__name__).warning("Compiling %s. This happens once per install.", module)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
