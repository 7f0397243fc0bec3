"""A checker of LRAT proofs (Cruz-Filipe, Heule, Hunt, Kaufmann and Schneider-Kamp, 2017). It imports nothing of ours.

The formula's clauses are numbered from 1. A step of the proof is a line `NUMBER LITERALS 0 HINTS 0`, which adds a
clause. Suppose that all its literals are false. Each hint names a clause that then has at most one literal left, which
must be true, until one has none. So the clause follows from the formula, and if it is empty the formula has no model.

Only steps that follow in this way are accepted; LRAT's others, with negative hints, are refused. So a deletion, which
is a line `NUMBER d CLAUSES 0`, cannot matter, and is passed over.
"""

from collections.abc import Iterable, Iterator, Mapping

Clause = frozenset[int]


class InvalidProofError(Exception):
    """The message says why."""


def clauses_of(dimacs: bytes) -> Iterator[Clause]:
    """Of a formula with one header and no comments."""
    words, literals = dimacs.split(), []
    if words[:2] != [b"p", b"cnf"]:
        raise InvalidProofError("the formula is not in DIMACS")
    for literal in _numbers(words[4:]):
        if literal:
            literals.append(literal)
        else:
            yield frozenset(literals)
            literals = []
    if literals:
        raise InvalidProofError("the formula ends within a clause")


def _numbers(words: list[bytes]) -> list[int]:
    try:
        return list(map(int, words))
    except ValueError:
        raise InvalidProofError("it holds something other than a number") from None


def _follows(clause: Clause, hints: list[int], clauses: Mapping[int, Clause]) -> bool:
    false = set(clause)
    for hint in hints:
        if hint not in clauses or len(left := clauses[hint] - false) > 1:
            return False
        if not left:
            return True
        (true,) = left
        false.add(-true)
    return False


def check(formula: Iterable[Clause], proof: Iterable[bytes]) -> None:
    """Raise InvalidProofError unless these lines show that the formula has no model."""
    clauses = dict(enumerate(formula, 1))
    for words in map(bytes.split, proof):
        if not words or words[1:2] == [b"d"]:
            continue
        number, *rest = _numbers(words)
        if rest.count(0) != 2 or rest[-1]:
            raise InvalidProofError(f"step {number} is not a clause and its hints, each ended by 0")
        end = rest.index(0)
        clause = frozenset(rest[:end])
        if not _follows(clause, rest[end + 1 : -1], clauses):
            raise InvalidProofError(f"step {number} does not follow from its hints")
        if not clause:
            return
        clauses[number] = clause
    raise InvalidProofError("it does not reach the empty clause")
