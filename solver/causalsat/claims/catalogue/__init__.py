"""Published statements, written in the claim language. No verdict is stored: each is computed on every run.

A plain id is the statement as printed. A suffix marks a repair or another reading. A formula that is stronger or
weaker than its statement is marked with a `Departure`.
"""

from collections.abc import Iterable
from types import ModuleType

from causalsat.claims.catalogue import effects, equivalence, falsehoods, minimal_sets, screens, separation, slips
from causalsat.claims.catalogue.hyttinen import faithfulness, identification
from causalsat.claims.catalogue.jiang_aragam import bipartite, dags, examples, latent_graph
from causalsat.core.names import natural
from causalsat.prover.claim import Claim, claims_in

_PATHS = "it is about single paths, and the language quantifies over nodes, sets and graphs, not over paths"
_DISTRIBUTIONS = "it is about distributions, not graphs"
_PAIRWISE = "it is true by definition, since sets are separated when each pair of their nodes is"
OMITTED = {
    **{f"ja/lemma-{number}": _PATHS for number in ("D.1", "D.2", "D.3", "D.4", "F.5", "F.6")},
    **{f"ja/proposition-{number}": _PATHS for number in ("D.5", "D.6")},
    **{f"ja/example-{number}": _DISTRIBUTIONS for number in (3, 4, 5, 6)},
    **{f"ja/example-{number}": "it is about one figure, which the text does not determine" for number in (2, 11, 13)},
    "equivalence/unknown-targets": _DISTRIBUTIONS,
    **{f"separation/{axiom}": _PAIRWISE for axiom in ("symmetry", "decomposition", "composition")},
}

PAPERS = {"jiang-aragam": (bipartite, latent_graph, dags, examples), "hyttinen": (faithfulness, identification)}
CLASSICS = {
    "equivalence": (equivalence,),
    "separation": (separation,),
    "effects": (effects,),
    "screens": (screens, minimal_sets),
    "slips": (slips,),
    "falsehoods": (falsehoods,),
}


def _claims_of(modules: Iterable[ModuleType]) -> list[Claim]:
    return [claim for module in modules for claim in claims_in(vars(module))]


def by_topic() -> dict[str, list[Claim]]:
    """The statements of one paper are in the order of their numbers. The id of any other starts with its topic."""

    def place(claim: Claim) -> tuple[object, ...]:
        return natural(claim.name.partition("-")[2]), claim.name

    papers = {topic: sorted(_claims_of(modules), key=place) for topic, modules in PAPERS.items()}
    return papers | {topic: _claims_of(modules) for topic, modules in CLASSICS.items()}


def catalogue() -> list[Claim]:
    return [claim for claims in by_topic().values() for claim in claims]
