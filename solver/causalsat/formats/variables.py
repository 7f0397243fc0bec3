"""A user's names for observed variables, as bitsets."""

from collections.abc import Iterable, Mapping

from causalsat.core.errors import InputError
from causalsat.core.names import Names, unknown
from causalsat_encodings.boolean.bitsets import bitset_of


def listed(names: object) -> Names:
    """One name, or several. A node of networkx may be a number."""
    return tuple(map(str, names if isinstance(names, Iterable) and not isinstance(names, str) else [names]))


def _folded(name: str) -> str:
    return name.casefold().replace("_", "")


class Variables:
    """The observed variables, with their places in a bitset."""

    def __init__(self, index: Mapping[str, int], latents: Names = ()) -> None:
        self.index, self.latents, self.names = index, latents, tuple(index)

    @classmethod
    def of(cls, names: Names) -> Variables:
        return cls({name: v for v, name in enumerate(names)})

    def place(self, name: str, *, loosely: bool = False) -> int:
        """If `loosely`, a textbook's x is the node X, unless another is spelt so; and X_1 is X1."""
        if name in self.index:
            return self.index[name]
        if name in self.latents:
            raise InputError(f"{name!r} is latent, so no data show it and no experiment sets it")
        alike = [known for known in self.index if loosely and _folded(known) == _folded(name)]
        if len(alike) != 1:
            raise InputError(unknown("variable", name, [*self.index, *self.latents]))
        return self.index[alike[0]]

    def bitset(self, names: object) -> int:
        return bitset_of(map(self.place, listed(names)))
