"""The latent projection by listing paths. It shares no code with causalsat."""

from itertools import combinations, permutations, product


def by_paths(nodes, directed, confounded, hidden):
    """The directed edges and the confounded pairs of the projection."""

    def steps(u, v):
        present = (u, v) in directed, (v, u) in directed, (u, v) in confounded or (v, u) in confounded
        return [mark for mark, is_there in zip(("->", "<-", "<>"), present) if is_there]

    edges, pairs = set(), set()
    for u, v in permutations(set(nodes) - set(hidden), 2):
        for inner in (inner for size in range(len(hidden) + 1) for inner in permutations(hidden, size)):
            path = u, *inner, v
            for marks in map("".join, product(*map(steps, path, path[1:]))):
                if "<" not in marks:
                    edges.add((u, v))
                elif marks[0] + marks[-1] == "<>" and "><" not in marks:
                    pairs.add((min(u, v), max(u, v)))
    return edges, pairs


def graph_numbered(nodes, number):
    """The directed edges and the confounded pairs that the bits of a number choose."""
    bits = (number >> i & 1 for i in range(2 * len(nodes) ** 2))
    return [[edge for edge in kind(nodes, 2) if next(bits)] for kind in (permutations, combinations)]
