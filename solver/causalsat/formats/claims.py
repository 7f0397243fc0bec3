"""Claims from a Python file, and claims as plain data."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import causalsat.claims  # noqa: F401  (it defines the built-in words that stored claims call by name)
from causalsat.core.errors import InputError
from causalsat.core.names import require_distinct
from causalsat.formats.files import Location, name_of, read_text
from causalsat.prover.claim import Claim, Scope, claims_in, parameters_of
from causalsat_encodings.logic.grounding import Value
from causalsat_encodings.logic.naming import built_in_call
from causalsat_encodings.logic.sorts import ClaimError
from causalsat_encodings.logic.storing import Reader, label_in


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Modules from there are forgotten afterwards, so that another file's neighbours are not taken for them."""
    path, loaded = list(sys.path), set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path[:] = path
        for name in sys.modules.keys() - loaded if str(folder) not in path else ():
            own = folder.joinpath(*name.split("."))
            if getattr(sys.modules[name], "__file__", None) in (f"{own}.py", str(own / "__init__.py")):
                del sys.modules[name]


class _Namespace(dict[str, object]):
    """The names of a file. No claim may take the name of another, which would then go unproved."""

    def __setitem__(self, name: str, value: object) -> None:
        old = self.get(name)
        if (
            isinstance(old, Claim)
            and isinstance(value, Claim)
            and old.name == value.name == name
            and old.parameters != value.parameters
        ):
            raise InputError(f"there are two claims called {name!r}")
        super().__setitem__(name, value)


def read_claims(location: Location) -> list[Claim]:
    """Run the file, which is the user's own program, and collect the claims that it defines.

    As under `python`, it can import the modules beside it.
    """
    name, text = name_of(location), read_text(location)
    names = _Namespace(__name__="claims", __file__=name)
    try:
        with redirect_stdout(sys.stderr), _importing_from(Path(location).resolve().parent):
            exec(compile(text, name, "exec"), names)
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        import traceback

        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == name]
        cause = str(error) if isinstance(error, ClaimError | InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{name}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    if not (claims := claims_in(names)):
        raise InputError(f"{name}: there is no claim here; mark a function with @claim")
    try:
        require_distinct("claim", [claim.name for claim in claims])
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return claims


def claim_from_data(data: Mapping[str, Value]) -> Claim:
    """What `Claim.to_data` gave. Nothing is run, and any word that is not of the language is refused."""
    names, kinds = zip(*data["parameters"])
    parameters = parameters_of(zip(map(label_in, names), kinds))
    reader, scope = Reader(data["definitions"], built_in_call), dict(zip(names, parameters))
    *assumptions, conclusion = (reader.read(stated, scope) for stated in (*data["assumptions"], data["conclusion"]))
    return Claim(
        data["name"], parameters, tuple(assumptions), conclusion, Scope().updated(**data["scope"]), data["summary"]
    )
