"""The exact evidence that an estimate of latents stands for. `observe`, `why` and `plan` on tables start from it."""

from collections.abc import Iterator
from dataclasses import replace

from causalsat.core.errors import InputError
from causalsat.core.names import Names, names_in
from causalsat.data.estimating import LatentEstimate
from causalsat.data.table import listing
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.reasons import LatentWhy
from causalsat_encodings.boolean.bitsets import bitset_of, first, lowest, union

CAVEAT = "this is an estimate, not a proof: the tables were taken to show exactly what the guess of `solve` would"


def doubt(estimate: LatentEstimate) -> str | None:
    """Why the estimate stands for no exact evidence, if it does not."""
    settled, observed = estimate.settled, estimate.evidence.observed
    if estimate.stopped:
        return estimate.stopped
    if estimate.exact is None or estimate.test_of_fit.is_rejected or settled.is_contradictory:
        return "no model was found that fits the tables and the assumptions"
    left = first(len(observed)) & ~union([*settled.latents, *settled.mixed, *settled.shared])
    if left and not settled.is_exact:
        return f"the tables do not settle the latents of {listing(names_in(left, observed))}"
    return None


def exact_evidence(estimate: LatentEstimate) -> CliqueFamilies:
    """The evidence, whose latents are called as in the estimate."""
    if reason := doubt(estimate):
        raise InputError(f"{reason}; `solve` says what would help")
    exact, names = estimate.exact, dict[int, str]()
    assert exact is not None
    closures = exact.family().closures  # the children that a maximal model gives the only parent of each variable
    for latent in estimate.latents:
        row = bitset_of(map(exact.observed.index, latent.children))
        names.setdefault(closures[lowest(row)] if estimate.evidence.is_screen else row, latent.name)
    return replace(exact, latent_names=names, notes=tuple(_caveats(estimate)))


def _caveats(estimate: LatentEstimate) -> Iterator[str]:
    yield CAVEAT
    known = {latent.name for latent in estimate.latents if latent.status == "present"}
    if pairs := [
        " and ".join(own.latents) for own in estimate.links if own.adjacent == "open" and {*own.latents} <= known
    ]:
        yield (
            f"the tables leave open whether an edge joins {listing(pairs)}, even where every maximal model has it; "
            "`solve` says what would settle that"
        )
    for row in estimate.settled.mixed:
        yield (
            f"{listing(names_in(row, estimate.evidence.observed))} count as children of one latent here, but fall into "
            "subgroups; an intervention that moves only one subgroup would show whether they are"
        )


def by_name(estimate: LatentEstimate, text: str) -> str:
    """The name of the latent whose children in the estimate the text lists, or else the text."""
    listed = {part.strip() for part in text.strip("{}").split(",")} - {""}
    return next((latent.name for latent in estimate.latents if listed == {*latent.children}), text)


def _is_open(estimate: LatentEstimate, ends: Names, child: str | None, verdict: str) -> bool:
    """Whether the estimate leaves open a verdict on a latent, an edge between two, or the edge from one to a child."""
    latents = {latent.name: latent for latent in estimate.latents}
    owners = [name for name, latent in latents.items() if child in latent.children]
    if owners and ends[0] not in owners:  # the child of another latent, which only maximality gives to this one
        if verdict == "present":
            return True
        ends = (*ends, owners[0])
    if any(name not in latents for name in ends):
        return not estimate.settled.is_complete
    ways = {link.latents: link.forward for link in estimate.links}
    ways |= {link.latents[::-1]: link.backward for link in estimate.links}
    return any(latents[name].status == "open" for name in ends) or ways.get((ends[0], ends[-1])) == "open"


def within(estimate: LatentEstimate, answer: LatentWhy, notes: Names) -> LatentWhy:
    """An answer on the exact evidence, which settles no more than the estimate does."""
    is_decided, feature = answer.verdict in ("present", "absent"), answer.feature
    if is_decided and feature and _is_open(estimate, feature.latents, answer.child, answer.verdict):
        notes = (*notes, f"in that evidence it is {answer.verdict}, but the tests do not settle it")
        answer = replace(answer, verdict="open", reasons=(), through=None)
    return answer.with_model_notes(notes)
