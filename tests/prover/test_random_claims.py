"""Seeded random claims over the words about graphs get the verdict, smallest size and counts of brute force."""

import json
import random
from inspect import Parameter, Signature
from itertools import product

import pytest
from conftest import sized
from oracles.language import ANNOTATIONS, Generator, values_of

import causalsat
from causalsat.claims import claim
from causalsat.formats.claims import claim_from_data
from causalsat.prover import cases
from causalsat_encodings.logic import quantifiers

NODES = 3
PARAMETERS = [
    ("dag", "node", "set"),
    ("node", "dag", "node"),
    ("admg", "node"),
    ("admg",),
    ("mixed",),
    ("dag", "dag"),
    ("dag", "family"),
    ("relation",),
    ("set", "family", "node"),
]


def stated(kinds, formula):
    def statement(*arguments):
        return formula({f"p{k}": argument for k, argument in enumerate(arguments)})

    named = (Parameter(f"p{k}", Parameter.POSITIONAL_ONLY, annotation=ANNOTATIONS[own]) for k, own in enumerate(kinds))
    statement.__signature__ = Signature(list(named))
    return claim(nodes=NODES, targets=1)(statement)


def instances(kinds, size):
    nodes = frozenset(range(size))
    for values in product(*(values_of(kind, nodes, 1) for kind in kinds)):
        yield {"nodes": nodes} | {f"p{k}": value for k, value in enumerate(values)}


def drawn(rng, kinds):
    """A formula that is neither always true nor always false, with its truth on each instance of each size."""
    while True:
        formula, meaning = Generator(rng).make("formula", {f"p{k}": kind for k, kind in enumerate(kinds)}, 3)
        if len({bool(meaning(values)) for values in list(instances(kinds, NODES))[::17]}) == 2:
            return formula, [[bool(meaning(values)) for values in instances(kinds, n)] for n in range(1, NODES + 1)]


@pytest.mark.parametrize("seed", range(sized(72, 500)))
def test_a_random_claim(seed, monkeypatch, tmp_path):
    rng, kinds = random.Random(seed), PARAMETERS[seed % len(PARAMETERS)]
    if seed % 2:  # the ways that larger scopes take
        monkeypatch.setattr(cases, "LEAST_NODES_FOR_CASES", 1)
        monkeypatch.setattr(cases, "LEAST_NODES_FOR_INDUCTION", 1)
        monkeypatch.setattr(quantifiers, "MOST_BITS_TO_LIST", -1)
    (p, of_p), (q, of_q) = drawn(rng, kinds), drawn(rng, kinds)
    assert causalsat.find(stated(kinds, p), labelled=True).counts == tuple(map(sum, of_p))
    shapes = [  # an implication that stood alone in a conclusion would add to the assumptions
        (lambda values: p(values).implies(q(values) | q(values)), lambda a, b: (a, b)),
        (lambda values: (~q(values)).implies(p(values) | p(values)), lambda a, b: (not b, a)),
        (lambda values: (p(values) & q(values)).implies(p(values).iff(q(values))), lambda a, b: (a and b, True)),
    ]
    for formula, parts in shapes:
        sides = [list(map(parts, *own)) for own in zip(of_p, of_q)]
        wrong = [size for size, own in enumerate(sides, 1) if (True, False) in own]
        is_met = any(premise for own in sides for premise, _ in own)
        original = stated(kinds, formula)
        proof = causalsat.prove(original, certificate=tmp_path / "proof.zip")
        assert proof.verdict == ("refuted" if wrong else "holds" if is_met else "vacuous"), proof
        assert not wrong or len(proof.counterexamples[0].nodes) == wrong[0]
        assert not proof.certificate or causalsat.recheck(proof.certificate).verdict == "valid"
        reread = claim_from_data(json.loads(json.dumps(original.to_data())))
        assert reread.text(reread.formula) == original.text(original.formula)
        assert json.dumps(proof.to_json())
