"""The verbs about claims and certificates."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from causalsat.api.inputs import Assume, Limit, as_limit, settings_in
from causalsat.api.running import running
from causalsat.api.verbs import verb
from causalsat.core.errors import InputError
from causalsat.core.names import require_distinct, unknown
from causalsat.engine.budget import Budget, Progress
from causalsat.formats.files import Location, is_stream, write_whole
from causalsat.formats.outputs import CERTIFICATE, MODEL, reserve_output

if TYPE_CHECKING:
    from causalsat.certificates.certifying import Recheck
    from causalsat.core.reportable import Document
    from causalsat.linear.inquiry import Why
    from causalsat.linear.solving import LinearAnswer
    from causalsat.measurement.solving import MeasurementAnswer
    from causalsat.prover.claim import Claim
    from causalsat.prover.finding import Finding, Findings
    from causalsat.prover.proving import Proof, Proofs
    from causalsat.prover.weakening import Weakening, Weakenings

Bounds = tuple[int | None, int | None, int | None, int | None]
ScreenSettings = tuple[str | None, int | None, bool | None]


def certified[Certifiable: Proof | MeasurementAnswer | LinearAnswer | Why](
    answer: Certifiable, subject: Claim | Document, location: Location | None, budget: Budget
) -> Certifiable:
    """The answer, with its certificate written if one is wanted and the search finished."""
    if location is None or answer.trace is None:
        return answer
    from causalsat.certificates.certifying import certify

    with budget.guard():
        certify(subject, answer.trace, location, budget)
        return replace(answer, certificate=os.fspath(location))
    return replace(answer, stopped=budget.stopped)


def _suffixed(location: Location, suffix: object) -> Location:
    if location == "-" or is_stream(location) or not os.path.basename(location):
        return location
    stem, extension = os.path.splitext(location)
    return stem + re.sub(r"[^\w.-]", "_", f"-{suffix}") + extension


def _places(location: Location, claim: Claim, number: int) -> list[Location]:
    """Reserve a file for each of so many models of a counterexample. On standard output they follow one another."""
    places = [location, *(_suffixed(location, k) for k in range(2, number + 1))]
    for k, place in enumerate(places[:1] if location == "-" else places, 1):
        reserve_output(place, f"{f'model {k} of ' * (k > 1)}the counterexample to {claim.name!r}", MODEL)
    return places


def _save(proof: Proof, location: Location) -> None:
    import json

    models = proof.counterexample
    for k, (model, place) in enumerate(zip(models, _places(location, proof.claim, len(models)))):
        text = json.dumps(model.to_json()) if Path(location).suffix.lower() == ".json" else str(model)
        write_whole(place, "---\n" * (k > 0 and place == "-") + text + "\n")


def _in_scope(claims: Iterable[Claim], bounds: Bounds, screen: ScreenSettings = (None, None, None)) -> list[Claim]:
    """With these settings in place of their own. Raises InputError, before any work is done, if one lacks a bound."""
    from causalsat.prover.claim import one_size
    from causalsat.prover.scopes import require_bounded

    nodes, latents, observed, targets = bounds
    size = one_size(nodes, latents)
    listed = [replace(claim, scope=claim.scope.updated(size, observed, targets, *screen)) for claim in claims]
    for claim in listed:
        require_bounded(claim)
    return listed


def _listed(source: Claim | Iterable[Claim] | Location) -> list[Claim]:
    from causalsat.formats.claims import read_claims
    from causalsat.prover.claim import Claim

    if isinstance(source, str | os.PathLike):
        return read_claims(source)
    listed = list(source) if isinstance(source, Iterable) else [source]
    if not listed or not all(isinstance(claim, Claim) for claim in listed):
        raise InputError("expected one or more claims; mark each function with @claim")
    return listed


def _as_data(claims: Iterable[Claim]) -> list[object]:
    return [claim.to_data() for claim in claims]


def _properties(assume: Assume) -> list[str]:
    """Each as NAME or "not NAME". Both may be there, and then nothing meets them."""
    for name, value in (settings := settings_in(assume)):
        if value not in (True, False):
            raise InputError(f"a claim assumes that a property is true or false, but {name} is {value!r}")
    return [f"{'not ' * (not value)}{name}" for name, value in settings]


def _require_one_source(claims: object, assumed: list[str], show: str | None) -> None:
    if (claims is None) == (show is None) or (assumed and show is None):
        raise InputError("give either a file of claims, or --show with any number of --assume")


@verb
def prove(
    claims: Claim | Iterable[Claim] | Location | None = None,
    *,
    assume: Assume = None,
    show: str | None = None,
    nodes: int | None = None,
    latents: int | None = None,
    observed: int | None = None,
    targets: int | None = None,
    interventions: str | None = None,
    max_targets: int | None = None,
    shifts: bool | None = None,
    limit: Limit = 1,
    unneeded: bool = False,
    save: Location | None = None,
    certificate: Location | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Proof | Proofs:
    """Whether a claim holds in a scope, or else a smallest counterexample.

    Give a claim, several, a Python file of them, or the names of properties to `assume` and to `show`. `nodes` or
    `latents`, `observed` and `targets` override the claims' own scopes, and `interventions`, `max_targets` and `shifts`
    their screens. A counterexample is written to `save`, and a proof to `certificate`; with several claims, each
    claim's name is added to the file's.

    Hard sizes are split among so many local `jobs`, or the workers of a Dask `scheduler`, and kept in a `checkpoint`.
    """
    from causalsat.prover import proving
    from causalsat.prover.claim import Claim, one_line_claim

    budget, assumed = Budget(timeout, progress), _properties(assume)
    _require_one_source(claims, assumed, show)
    source = one_line_claim(assumed, show) if claims is None else claims
    bounds = nodes, latents, observed, targets
    listed = _in_scope(_listed(source), bounds, (interventions, max_targets, shifts))

    def named_after(claim: Claim, location: Location | None) -> Location | None:
        return _suffixed(location, claim.name) if location is not None and len(listed) > 1 else location

    def run(claim: Claim) -> Proof:
        proof = proving.prove(claim, budget, limit=as_limit(limit), unneeded=unneeded)
        if (path := named_after(claim, save)) is not None:
            _save(proof, path)
        return certified(proof, claim, named_after(claim, certificate), budget)

    require_distinct("claim", [claim.name for claim in listed if save is not None or certificate is not None])
    for claim in listed:
        reserve_output(named_after(claim, certificate), f"the certificate of {claim.name!r}", CERTIFICATE)
        if (path := named_after(claim, save)) is not None:
            _places(path, claim, len(claim.structures) + 1)  # its own models, and a rival
    with running(jobs, scheduler, checkpoint, partial(_as_data, listed), may_split=certificate is None):
        return run(listed[0]) if isinstance(source, Claim) else proving.Proofs(tuple(map(run, listed)))


@verb
def find(
    claims: Claim | Iterable[Claim] | Location | None = None,
    *,
    assume: Assume = None,
    nodes: int | None = None,
    latents: int | None = None,
    observed: int | None = None,
    targets: int | None = None,
    interventions: str | None = None,
    max_targets: int | None = None,
    shifts: bool | None = None,
    limit: Limit | None = None,
    count: bool = False,
    labelled: bool = False,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Finding | Findings:
    """The models that satisfy a formula, the smallest first, none isomorphic to another.

    Give a function marked `@claim`, several, a Python file of them, or the names of properties to `assume`. Up to
    `limit` models are listed. With `count` they are counted at each size: up to isomorphism, unless `labelled`.
    """
    from causalsat.prover import finding
    from causalsat.prover.claim import Claim, one_line_claim

    budget, assumed, count = Budget(timeout, progress), _properties(assume), count or labelled
    if (claims is None) != bool(assumed):
        raise InputError("give either a file of formulas, or any number of --assume")
    source = one_line_claim(assumed, None) if claims is None else claims
    bounds = nodes, latents, observed, targets
    listed = _in_scope(_listed(source), bounds, (interventions, max_targets, shifts))
    if (most := as_limit((0 if count else 10) if limit is None else limit)) == 0 and not count:
        raise InputError("there is nothing to do: list some models, or count them")
    found = tuple(finding.find(claim, budget, limit=most, count=count, labelled=labelled) for claim in listed)
    return found[0] if isinstance(source, Claim) else finding.Findings(found)


@verb
def weaken(
    claims: Claim | Iterable[Claim] | Location | None = None,
    *,
    assume: Assume = None,
    show: str | None = None,
    nodes: int | None = None,
    latents: int | None = None,
    observed: int | None = None,
    targets: int | None = None,
    interventions: str | None = None,
    max_targets: int | None = None,
    shifts: bool | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Weakening | Weakenings:
    """All minimal sets of a claim's assumptions that give its conclusion, with a counterexample for each one dropped.

    It takes claims and scopes as `prove` does. With a property to `show` and none to `assume`, it tries all named ones.
    """
    from causalsat.prover import weakening
    from causalsat.prover.claim import Claim, named_assumptions, one_line_claim

    budget, assumed = Budget(timeout, progress), _properties(assume)
    _require_one_source(claims, assumed, show)
    source = one_line_claim(assumed or named_assumptions(str(show)), show) if claims is None else claims
    bounds = nodes, latents, observed, targets
    listed = _in_scope(_listed(source), bounds, (interventions, max_targets, shifts))
    for claim in listed:
        weakening.require_weakenable(claim)
    found = tuple(weakening.weaken(claim, budget) for claim in listed)
    return found[0] if isinstance(source, Claim) else weakening.Weakenings(found)


@verb
def audit(
    only: Iterable[str] = (),
    *,
    nodes: int | None = None,
    latents: int | None = None,
    observed: int | None = None,
    targets: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Proofs:
    """Which published statements hold. `only` picks topics, or ids; an id also picks its repairs and other readings."""
    from causalsat.claims.catalogue import OMITTED, by_topic
    from causalsat.prover import proving

    budget, wanted = Budget(timeout, progress), [only] if isinstance(only, str) else list(map(str, only))
    every = [(topic, claim) for topic, claims in by_topic().items() for claim in claims]

    def picks(prefix: str, name: str) -> bool:
        return f"{name}/".casefold().startswith(f"{prefix.rstrip('/')}/".casefold())

    def is_wanted(*names: str) -> bool:
        return not wanted or any(picks(prefix, name) for prefix in wanted for name in names)

    names = [*by_topic(), *(claim.name for _, claim in every), *OMITTED]
    for prefix in wanted:
        if not any(picks(prefix, name) for name in names):
            raise InputError(unknown("statement", prefix, names))
    picked = [(topic, claim) for topic, claim in every if is_wanted(topic, claim.name)]
    listed = _in_scope((claim for _, claim in picked), (nodes, latents, observed, targets))
    omitted = tuple(entry for entry in OMITTED.items() if is_wanted(entry[0]))
    with running(jobs, scheduler, checkpoint, partial(_as_data, listed)):
        proofs = proving.prove_each(listed, budget)
        return proving.Proofs(proofs, omitted, is_audit=True, topics=tuple(topic for topic, _ in picked))


@verb
def recheck(certificate: Location, *, timeout: float | None = None, progress: Progress | None = None) -> Recheck:
    """Whether a saved proof is valid, and is a proof of the problem that it names. No code in it is run."""
    from causalsat.certificates import certifying

    return certifying.recheck(certificate, Budget(timeout, progress))
