"""One count by the clique-picking algorithm of Wienöbst, Bannach and Liśkiewicz (2021), which a child can make."""


def orientations(edges: list[tuple[int, int]]) -> int:
    """How many ways there are to direct a connected chordal graph with no cycle and no v-structure."""
    from cliquepicking import mec_size

    return mec_size([pair for u, v in edges for pair in ((u, v), (v, u))])
