"""Models that remember which latent nodes were projected out of their diagram."""

from copy import copy
from typing import Self

from causalsat.core.names import Names
from causalsat.core.reportable import Document


class Projectable(Document):
    """A model that may be the projection of a diagram with the latent nodes `projected_out`.

    Where it comes from is no part of its value, nor of its document.
    """

    projected_out: Names = ()
    _notes: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return self._notes

    def as_projection(self, latents: Names, *notes: str) -> Self:
        model = copy(self)
        vars(model).update(projected_out=latents, _notes=notes)
        return model


def projected_out(value: object) -> Names:
    return value.projected_out if isinstance(value, Projectable) else ()
