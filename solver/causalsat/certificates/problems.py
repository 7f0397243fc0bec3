"""What a certificate can be about: the spaces that must be shown empty, and the direct check on the models kept."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, singledispatch
from typing import Any, Protocol, cast

from causalsat.certificates.migration import migrated_claim
from causalsat.core.errors import UnsoundError, confirm
from causalsat.core.reportable import Document, Json
from causalsat.engine.budget import Budget
from causalsat.engine.listing import Listing
from causalsat.engine.space import Space
from causalsat.formats.claims import claim_from_data
from causalsat.formats.documents import from_data, to_data
from causalsat.formats.located import keyword
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.screens import space_for
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.space import GraphSpace
from causalsat.prover.cases import choices
from causalsat.prover.claim import Claim
from causalsat.prover.proving import Proof, any_counterexample, holding
from causalsat.prover.scopes import sizes
from causalsat.prover.spaces import Counterexamples

# Raise this whenever any problem comes to be encoded as another formula. A test notices when that is due.
ENCODING = 5

NewSpace = Callable[[Budget], Space[Any]]


_ONLY_EXACT = "only exact evidence has a propositional proof"


class Problem(Protocol):
    """A subject, as a certificate states it."""

    def to_data(self) -> Json: ...

    def spaces(self) -> Iterator[NewSpace]:
        """One for each part. Together they hold every model."""

    def conclusion(self, models: Sequence[Document], budget: Budget) -> tuple[str, int | None]:
        """The verdict and the count that follow once they are refuted. Raises if a model fails its direct check."""

    def unmet_premises(self, budget: Budget) -> tuple[str, ...]:
        return ()


@dataclass(frozen=True)
class Exhaustion[Model: Document](Problem):
    """The models are one from each class that fits the evidence, and the one formula says that there is another."""

    evidence: Document
    space: Callable[[Budget], Space[Model]]
    needs_numbers: bool = False

    def to_data(self) -> Json:
        return {"evidence": to_data(self.evidence)}

    def spaces(self) -> Iterator[NewSpace]:
        yield self.space

    def conclusion(self, models: Sequence[Document], budget: Budget) -> tuple[str, int | None]:
        space, listed = self.space(budget), cast(Sequence[Model], models)
        confirm(not (models and self.needs_numbers), "a graph does not show that numbers fit")
        classes = list(map(space.class_of, listed))
        confirm(len(set(map(space.stands_for, listed))) == len(models), "a class is listed twice")
        listing = Listing(0, classes, at_least=sum(found.size for found in classes), exhausted=True)
        return listing.verdict, listing.count


@dataclass(frozen=True)
class Holding(Problem):
    """The formulas say that there is a counterexample of some size. An example of the assumptions is found anew."""

    claim: Claim

    def to_data(self) -> Json:
        return {"claim": self.claim.to_data()}

    def spaces(self) -> Iterator[NewSpace]:
        claim = self.claim
        return (partial(Counterexamples, claim, size, case) for size in sizes(claim) for case in choices(claim, size))

    def conclusion(self, models: Sequence[Document], budget: Budget) -> tuple[str, int | None]:
        confirm(not models, "a claim lists no models")
        example = any_counterexample(self.claim.never(*self.claim.assumptions), budget)
        confirm(example, "nothing in scope meets the assumptions")
        return "holds", None

    def unmet_premises(self, budget: Budget) -> tuple[str, ...]:
        """They are searched for anew, and the certificate holds no proof that nothing meets them."""
        *_, proof = holding(Proof(self.claim), budget)
        return proof.unmet


@singledispatch
def problem_of(subject: object) -> Problem:
    raise UnsoundError(_ONLY_EXACT)


@problem_of.register
def _(claim: Claim) -> Problem:
    confirm(not claim.is_real, "a claim about real numbers has no propositional proof")
    return Holding(claim)


@problem_of.register
def _(evidence: CliqueFamilies) -> Problem:
    evidence.assumptions.require_solvable()
    return Exhaustion(evidence, partial(space_for, evidence))


@problem_of.register
def _(evidence: Experiments) -> Problem:
    confirm(not evidence.is_soft, _ONLY_EXACT)
    return Exhaustion(evidence, partial(GraphSpace, evidence), evidence.is_algebraic)


def document_from_data(data: Json) -> Document:
    """A document that stands by itself. One that names a table is refused before any file is opened."""
    parts = (part for key, listed in data.items() if keyword(key) in ("experiments", "environments") for part in listed)
    confirm(not any(keyword(key) == "data" for part in parts for key in part), "it refers to a table")
    return from_data(data)


def subject_from_data(data: Json, version: int) -> Claim | Document:
    ((kind, stated),) = data.items()
    confirm(kind in ("claim", "evidence"), "it is about neither a claim nor evidence")
    if kind == "evidence":
        return document_from_data(stated)
    return claim_from_data(stated) if version >= 3 else migrated_claim(stated)
