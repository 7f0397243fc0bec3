"""The circuit of every operator agrees with its direct meaning. A new primitive is tested from its sorts alone."""

import random
from fractions import Fraction
from itertools import count, permutations, product
from math import prod

import pytest

from causalsat.claims import catalogue  # noqa: F401  (it loads every module that has operators)
from causalsat.engine.budget import Budget
from causalsat.linear.model import LinearModel
from causalsat.prover.values import Checks, ExactLinear
from causalsat_encodings.algebra.polynomials import number
from causalsat_encodings.algebra.ratios import Ratio
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, Circuit, constant
from causalsat_encodings.boolean.relations import certain, table
from causalsat_encodings.graphs.domains import GRAPHS
from causalsat_encodings.graphs.interventions import KINDS, Intervention, Screen
from causalsat_encodings.graphs.records import GraphCircuit, WorldCircuit
from causalsat_encodings.linear.circuit import LinearCircuit
from causalsat_encodings.logic import sorts
from causalsat_encodings.logic.binders import Filtered
from causalsat_encodings.logic.connectives import Connective
from causalsat_encodings.logic.counts import Tally, WholeNumber
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import OPERATORS, Constant, Primitive, Variable
from causalsat_encodings.logic.grounding import EXACT, Grounder, Guess, concrete
from causalsat_encodings.logic.quantities import Rational
from causalsat_encodings.logic.relations import Relates
from causalsat_encodings.logic.sets import Has, Subsets, Within
from causalsat_encodings.logic.terms import Node, exists, symbolic
from causalsat_encodings.measurement.circuit import ModelCircuit, Regime, any_rows
from causalsat_encodings.measurement.primitives import Numbered, Rivals
from causalsat_encodings.measurement.rivals import Determined

NODES, SAMPLES = 4, 60
INSTANCES = {
    "element": ["node", "observed"],
    "member": ["node", "pair"],
    "graph": ["dag", "admg", "mixed"],
    "edged": ["mixed", "family"],
    "structure": ["admg", "model"],
}


def instance(sort, chosen):
    return sorts.Sort(chosen.get(sort.name, sort.name), sort.of and instance(sort.of, chosen))


def signatures(primitive):
    names = {sort.base for sort in primitive.takes} & set(INSTANCES)
    for choice in product(*(INSTANCES[name] for name in names)):
        yield [instance(sort, dict(zip(names, choice))).owned_by(sorts.SHARED) for sort in primitive.takes]


class Sampler:
    """Values in one circuit, with a literal wherever one can stand, and assignments that make them well formed."""

    def __init__(self, seed, nodes=NODES, *, has_numbers=False):
        self.rng, self.circuit, self.conditions = random.Random(seed), Circuit(), []
        self.grounder, self.size, self.exact = Grounder(self.circuit, nodes), nodes, {}
        self.literal = (lambda *_: self.rng.choice([TRUE, FALSE])) if has_numbers else self.circuit.input
        self.observed = [TRUE, TRUE, self.circuit.input()]

    def set(self, members):
        return table((member, self.literal()) for member in members)

    def graph(self, kind, nodes=None):
        graph, is_one = GRAPHS[kind].any(self.circuit, self.circuit.input, nodes or self.set(range(self.size)))
        self.conditions.append(is_one)
        return graph

    def model(self, screen=None):
        graph = self.graph("dag", certain(range(min(self.size, 3))))
        screen = screen or Screen(self.rng.choice(KINDS), self.rng.choice([1, 2]), self.rng.random() < 0.5)
        rows = any_rows(graph, self.circuit.input, len(graph.nodes), 3)
        model = ModelCircuit(graph, self.observed, rows, None, 2, screen)
        self.conditions.append(model.well_formed())
        return model

    def linear(self):
        """Its numbers are small, so that some experiments have no equilibrium."""
        names, known = [f"V{v + 1}" for v in range(self.size)], {}
        model = LinearCircuit(self.grounder.signs, self.size, count(), known)
        edges = {pair: self.rng.choice([-1, 0, 0, 1]) for pair in model.coefficients}
        errors = {(u, v): 9 if u == v else self.rng.choice([0, 1, -2]) for u, v in model.errors}
        known |= {model.coefficients[pair]: number(Fraction(x)) for pair, x in edges.items()}
        known |= {model.errors[pair]: number(Fraction(x)) for pair, x in errors.items()}
        named = [{(names[u], names[v]): x for (u, v), x in own.items() if u != v} for own in (edges, errors)]
        self.exact[model] = ExactLinear(LinearModel(names, *named, dict.fromkeys(names, 9)))
        return model

    def value(self, sort):
        nodes, rng = range(self.size), self.rng
        if sort.name == "world" and sort.base == "model":
            return self.model().under(Regime(Intervention(rng.randrange(4), rng.random() < 0.7), rng.random() < 0.5))
        if sort.name == "world":
            return WorldCircuit(self.graph(sort.base), self.set(nodes))
        if sort.name == "set":
            return self.set({"node": nodes, "observed": range(2), "pair": product(nodes, nodes)}[sort.base])
        return {
            "formula": self.circuit.input,
            "count": lambda: Tally(tuple(self.set(nodes).values()), rng.randrange(-1, 3)),
            "quantity": lambda: Ratio(
                number(Fraction(rng.randrange(-1, 2))), (number(Fraction(rng.randrange(-2, 3))),)
            ),
            "node": lambda: rng.randrange(min(self.size, 3)),
            "observed": lambda: rng.randrange(2),
            "pair": lambda: (rng.choice(nodes), rng.choice(nodes)),
            "family": lambda: GraphCircuit(self.circuit, certain([-1, -2]), self.set(product([-1, -2], nodes))),
            "collection": lambda: self.set(product(nodes, range(3))),
            "model": self.model,
            "linear": self.linear,
        }.get(sort.name, lambda: self.graph(sort.name))()

    def truths(self, number):
        while number:
            density = self.rng.choice([0.25, 0.5, 0.75])
            inputs = [constant(self.rng.random() < density) for _ in self.circuit.operands]
            truth = Assignment(self.circuit, [TRUE, *(v * sign for v, sign in enumerate(inputs[2:], 2))]).__getitem__
            if all(map(truth, self.conditions)):
                number -= 1
                yield truth

    def direct(self, value, sort, truth):
        """What a value of the circuit stands for, in a form that can be compared."""
        if isinstance(value, Guess):
            purposes = []
            value.make(lambda *purpose: purposes.append(purpose) or TRUE)
            choices = (dict(zip(purposes, bits)) for bits in product([TRUE, FALSE], repeat=len(purposes)))
            made = [value.make(lambda *purpose: chosen[purpose]) for chosen in choices]
            return {self.direct(member, sort.member, truth) for member, is_in in made if truth(is_in)}
        if sort.name == "set" and not sort.is_value:
            return {self.direct(member, sort.member, truth) for member in value.concrete(truth)}
        if sort.name == "quantity":
            divisor = prod(Fraction(divisor.constant) for divisor in value.divisors)
            return value.numerator.constant / divisor if divisor else float("nan")
        return {
            "formula": lambda: truth(value),
            "count": lambda: value.offset + sum(map(truth, value.literals)),
            "pair": lambda: value,
            "linear": lambda: self.exact[value],
        }.get(sort.name, lambda: concrete(value, truth))()


def agree(expression, seed):
    """On several choices of the nodes, which are not literals, and many assignments to all that are."""
    sort, kinds = expression.sort, {part.sort.base for part in expression.walk()}
    is_domain = sort.name == "set" and not sort.is_value
    nodes = 2 if is_domain and kinds & {"pair", "collection"} else 3 if is_domain else NODES
    rounds = 2 if is_domain else 30 if "quantity" in kinds else 6
    for turn in range(rounds):
        sampler = Sampler(f"{seed} {turn}", nodes, has_numbers="quantity" in kinds)
        values = {variable: sampler.value(variable.sort) for variable in expression.free}
        result = expression.compile(sampler.grounder, EXACT)(dict(values))
        for truth in sampler.truths(3 if is_domain else SAMPLES // rounds):
            given = {variable: sampler.direct(value, variable.sort, truth) for variable, value in values.items()}
            expected, found = expression.evaluate(Evaluation(nodes), given), sampler.direct(result, sort, truth)
            assert found == (set(expected) if is_domain else expected) or (found != found and expected != expected), (
                given
            )


def of_class(base):
    return [operator for operator in OPERATORS.values() if issubclass(operator, base)]


PRIMITIVES = [primitive for primitive in of_class(Primitive) if not issubclass(primitive, Rivals)]


def applications(primitive):
    return (primitive(*(Variable("x", sort) for sort in takes)) for takes in signatures(primitive))


@pytest.mark.parametrize("primitive", PRIMITIVES, ids=lambda primitive: primitive.name)
def test_a_primitive(primitive):
    for expression in applications(primitive):
        agree(expression, primitive.name)


def includes(large, small):
    if isinstance(small, tuple):
        return all(map(includes, large, small))
    return small <= large if isinstance(small, frozenset | int) else set(small) <= set(large)


@pytest.mark.parametrize("primitive", [p for p in PRIMITIVES if any(p.signs)], ids=lambda primitive: primitive.name)
def test_a_primitive_is_monotone_where_it_says_so(primitive):
    """Least fixed points rely on that."""
    compared = 0
    for expression in applications(primitive):
        sampler = Sampler(primitive.name, 3)
        values = [sampler.value(part.sort) for part in expression.parts]
        samples = [
            [sampler.direct(value, part.sort, truth) for value, part in zip(values, expression.parts)]
            for truth in sampler.truths(40)
        ]
        for place, sign in enumerate(primitive.signs):
            for first, second in permutations(samples, 2) if sign else ():
                if includes(second[place], first[place]):
                    changed = [*first[:place], second[place], *first[place + 1 :]]
                    before, after = (primitive.meaning(*arguments) for arguments in (first, changed))
                    assert includes(*(after, before)[::sign])
                    compared += 1
    assert compared > 20


def others(operator):
    """For an operator that is no primitive, an expression with it at the top."""
    if issubclass(operator, Connective):
        return operator(*(Variable("p", sorts.FORMULA) for _ in range(operator.arity or 3)))
    if issubclass(operator, Constant):
        return operator.of({WholeNumber: 2, Rational: "-1/3", Numbered: 1}[operator])
    if operator is Filtered:
        every, inside = Subsets(Variable("s", sorts.NODES)), Variable("t", sorts.NODES)
        return Filtered(bound := Filtered.variables("z", every), every, Within(inside, *bound))
    nodes, steps = (Variable("x", sort.owned_by(sorts.SHARED)) for sort in (sorts.NODES, sorts.RELATION))
    bound = operator.variables("uvw"[: operator.arity or 2], nodes)
    if operator.body_sort == sorts.QUANTITY:
        return operator(bound, nodes, Variable("q", sorts.QUANTITY))
    first, last, step = symbolic(bound[0]), Node(bound[-1]), symbolic(steps)
    body = {
        sorts.NODE: lambda: symbolic(Relates(steps, bound[0], bound[-1])),
        sorts.NODES: lambda: step(last, last) | exists(first, lambda u: step(u, last)),
        sorts.RELATION: lambda: step(Node(bound[1]), last) | first.join(step)(Node(bound[1]), last),
    }
    return operator(bound, nodes, body[bound[0].sort.owned_by(None)]().expression)


OTHERS = [own for own in OPERATORS.values() if not issubclass(own, Primitive | Determined)]


@pytest.mark.parametrize("operator", OTHERS, ids=lambda operator: operator.name)
def test_a_connective_constant_or_binder(operator):
    agree(others(operator), operator.name)


def up_to_names(model):
    return min(
        (sorted((order[u], order[v]) for u, v in model.graph.edges), sorted((order[h], x) for h, x in model.measures))
        for order in permutations(model.graph.nodes)
    )


@pytest.mark.parametrize("rivals", of_class(Rivals)[:2], ids=lambda rivals: rivals.name)
def test_rivals_with_the_same_evidence(rivals):
    """Those that `solve` lists are all among the circuit's. `determined` and large rivals are tested with `prove`."""
    sampler, checks = Sampler(rivals.name, 2), Checks(2, 2, Budget())
    expression, model = rivals(Variable("m", sorts.MODEL)), sampler.model(Screen())
    for truth in sampler.truths(6):
        own = model.concrete(truth)
        made = sampler.direct(rivals.encode(sampler.circuit, model), expression.sort, truth)
        is_wanted = (lambda _: True) if rivals.name == "bounded rivals" else checks.checks["maximal"]
        alike = [rival for rival in made if checks.checks["same_evidence"](own, rival) and is_wanted(rival)]
        listed = expression.evaluate(checks, {expression.parts[0]: own})
        assert {str(up_to_names(rival)) for rival in alike} == {str(up_to_names(rival)) for rival in listed}


def test_the_sampler_can_tell_a_wrong_circuit(monkeypatch):
    monkeypatch.setattr(Has, "encode", staticmethod(lambda circuit, members, member: FALSE))
    with pytest.raises(AssertionError):
        test_a_primitive(Has)
