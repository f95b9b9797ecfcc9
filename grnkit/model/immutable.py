"""Write-once attributes, for types whose constructors convert their arguments."""

from typing import TYPE_CHECKING


class Immutable:
    # Hidden from type checkers, which would otherwise accept any attribute name.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if name in self.__dict__ or hasattr(type(self), name):
                raise AttributeError(f"A {type(self).__name__} cannot be changed; build a new one.")
            self.__dict__[name] = value
