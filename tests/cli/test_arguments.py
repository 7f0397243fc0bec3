"""An argument in Python is read as it was meant, or refused."""

from inspect import isfunction, signature

import networkx as nx
import numpy as np
import pytest
from conftest import ROOT

import causalsat
from causalsat.claims import claim

EXAMPLE_10, NAPKIN = ROOT / "examples/example-10.yaml", ROOT / "examples/napkin.dagitty"
FUNCTIONS = [function for name in causalsat.__all__ if isfunction(function := getattr(causalsat, name))]


@pytest.mark.parametrize("assume", [{"maximal": False}, "not maximal", ["Maximal=false"]], ids=str)
def test_a_denied_property_is_denied_in_every_form(assume):
    assert causalsat.prove(assume=assume, show="visible_separations", latents=3).verdict == "refuted"
    assert causalsat.find(assume=assume, latents=3, count=True).counts == (0, 5, 431)
    assert not causalsat.weaken(assume=assume, show="visible_separations", latents=3).to_json()["sets"]
    assert causalsat.solve(EXAMPLE_10, assume=assume, max_latents=3).assumptions["maximal"] is False


def test_nothing_meets_a_property_and_its_denial():
    assert causalsat.prove(assume=["maximal", "not maximal"], show="pure_children", latents=2).verdict == "vacuous"


@pytest.mark.parametrize("assume", [3, [None], "maximl", {"maximal": "perhaps"}], ids=str)
def test_what_is_no_assumption(assume):
    with pytest.raises(causalsat.InputError):
        causalsat.solve(EXAMPLE_10, assume=assume)
    with pytest.raises(causalsat.InputError):
        causalsat.prove(assume=assume, show="pure_children")


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_no_option_takes_a_value_of_the_wrong_type(function):
    parameters = signature(function).parameters.values()
    required = {own.name: "x" for own in parameters if own.default is own.empty}
    options = {own.name: own for own in parameters if own.default is not own.empty}
    for name in options.keys() - {"assume", "claims", "experiments", "data", "other"}:  # their readers check those
        with pytest.raises(causalsat.InputError, match=f"`{name}` must be"):
            function(**required, **{name: "false" if options[name].default is False else object()})


def test_numbers_of_numpy_and_of_networkx():
    numpy = causalsat.solve(EXAMPLE_10, sample=np.int64(2), seed=np.int64(1), count=np.True_, timeout=np.float32(60))
    assert numpy == causalsat.solve(EXAMPLE_10, sample=2, seed=1)
    chain = nx.path_graph(3, nx.DiGraph)
    assert (causalsat.separated(chain, 0, 2), causalsat.separated(chain, 0, 2, 1)) == (False, True)


def test_nodes_and_latents_are_one_bound():
    with pytest.raises(causalsat.InputError, match="the same bound"):
        causalsat.prove(show="maximal", nodes=2, latents=3)
    with pytest.raises(causalsat.InputError, match="the same bound"):
        claim(nodes=2, latents=3)


@pytest.mark.parametrize("formula", [".", " $$ "])
def test_a_formula_of_punctuation_is_empty(formula):
    with pytest.raises(causalsat.InputError, match="it is empty"):
        causalsat.identify(NAPKIN, formula=formula)
