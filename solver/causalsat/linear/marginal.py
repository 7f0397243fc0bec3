"""The linear model that the observed variables of a larger one obey, under every intervention on them.

Write the model as (I - B) x = e. To each observed equation add the multiples of the hidden equations that clear its
hidden variables, and divide by its own variable's coefficient. If those steps are the matrix T, the marginal model is
T (I - B) x = T e.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sympy.polys.matrices import DomainMatrix

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, in_natural_order
from causalsat.core.numbers import Number
from causalsat.linear.matrices import as_number, in_one_field, positive_order
from causalsat.linear.model import LinearModel
from causalsat_encodings.algebra.polynomials import Scalar


def _matrices(model: LinearModel, index: Mapping[str, int]) -> list[DomainMatrix]:
    """I - B and the error covariance, as sparse matrices over one field."""
    system = {(x, x): 1 for x in index} | {(v, u): value for (u, v), value in model.edges.items()}
    errors = {(x, x): model.variances.get(x, 1) for x in index} | dict(model.confounded)
    errors |= {(v, u): value for (u, v), value in model.confounded.items()}
    field, elements = in_one_field([*system.values(), *errors.values()])

    def sparse(places: Collection[Edge], entries: list[Scalar]) -> DomainMatrix:
        rows: dict[int, dict[int, Scalar]] = defaultdict(dict)
        for (u, v), entry in zip(places, entries):
            rows[index[u]][index[v]] = entry
        return DomainMatrix(dict(rows), (len(index), len(index)), field)

    signed = [element if u == v else -element for (u, v), element in zip(system, elements)]
    return [sparse(system, signed), sparse(errors, elements[len(system) :])]


def marginal(model: LinearModel, hidden: Collection[str]) -> LinearModel:
    """The model on the variables that are not hidden. Every edge must have its number."""
    observed, k = in_natural_order(set(model.nodes).difference(hidden)), len(hidden)
    index = {x: i for i, x in enumerate((*hidden, *observed))}
    system, errors = _matrices(model, index)
    field, confounded = system.domain, sorted({index[x] for pair in model.confounded for x in pair})
    if confounded and positive_order(errors.extract(confounded, confounded).to_list(), field) < len(confounded):
        raise InputError("the covariance of its errors is not positive definite")
    reduced, pivots = system[:, :k].transpose().rref()
    if pivots != tuple(range(k)):
        raise InputError("a cycle among its latent nodes has no equilibrium")
    clearing = (-reduced[:, k:].transpose()).hstack(DomainMatrix.eye(len(observed), field))
    equations = (clearing * system[:, k:]).to_dok()
    if loops := [x for i, x in enumerate(observed) if (i, i) not in equations]:
        raise InputError(f"the cycle through {loops[0]!r} and latent nodes has no equilibrium")
    edges: dict[Edge, Number] = {
        (observed[u], observed[v]): as_number(field, -entry / equations[v, v])
        for (v, u), entry in equations.items()
        if u != v
    }
    covariances = {
        (observed[u], observed[v]): as_number(field, entry / equations[u, u] / equations[v, v])
        for (u, v), entry in (clearing * errors * clearing.transpose()).to_dok().items()
        if u <= v
    }
    variances = {x: covariances.pop((x, x)) for x in observed}
    return LinearModel(observed, edges, covariances, variances)
