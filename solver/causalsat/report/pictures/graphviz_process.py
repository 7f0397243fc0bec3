"""One run of Graphviz, which a child process can make."""


def drawn(source: str, form: str, program: str) -> bytes:
    from importlib import import_module

    data: bytes = import_module("pygraphviz").AGraph().from_string(source).draw(format=form, prog=program)
    return data
