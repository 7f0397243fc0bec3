"""The results of finished parts, kept in a file so that a long run can go on where it stopped."""

import json
from collections.abc import Callable
from hashlib import sha256
from time import monotonic
from typing import Any

from causalsat.core.errors import InputError

FORMAT, VERSION = "causalsat-checkpoint", 2


def digest(value: object) -> str:
    return sha256(repr(value).encode("utf-8", "backslashreplace")).hexdigest()


class Checkpoint:
    """`problem` names the whole run. `text` is what `write` was last given, or None at the start.

    Results that were kept under another `salt` stay in the file, but are not used; then it `is_stale`. So is any of
    format version 1. Another release may have named the same problem otherwise, so a stale file is taken for any.
    """

    def __init__(
        self,
        problem: str,
        salt: int,
        text: bytes | None = None,
        write: Callable[[str], None] | None = None,
    ) -> None:
        self._problem, self._write, self._due = problem, write, 0.0
        self.salt, self.is_stale = salt, False
        self.done: dict[str, Any] = {} if text is None else self._read(text)

    def _read(self, text: bytes) -> dict[str, Any]:
        try:
            saved = json.loads(text)
            if saved["format"] == FORMAT and saved["version"] not in (1, VERSION):
                raise InputError(f"the checkpoint has format version {saved['version']}; upgrade causalsat")
            is_whole = saved["format"] == FORMAT and saved["checksum"] == digest(
                json.dumps([saved["problem"], saved["done"]])
            )
        except LookupError, TypeError, RecursionError, json.JSONDecodeError, UnicodeDecodeError:
            is_whole = False
        if not is_whole:
            raise InputError("the checkpoint is damaged, or is no checkpoint; name another file to start afresh")
        self.is_stale = saved.get("encoding") != self.salt
        if saved["problem"] != self._problem and not self.is_stale:
            raise InputError("the checkpoint belongs to another problem; name another file to start afresh")
        return dict(saved["done"])

    def prefix(self, name: object) -> str:
        """That of the keys of the work with this name."""
        return digest((name, self.salt))[:16]

    def record(self, key: str, result: Any) -> None:
        """It is saved at once, unless saving would take over a tenth of the time."""
        self.done[key] = result
        if (start := monotonic()) >= self._due:
            self.save()
            self._due = start + 10 * (monotonic() - start)

    def save(self) -> None:
        if self._write:
            checksum = digest(json.dumps([self._problem, self.done]))
            self._write(
                json.dumps(
                    {
                        "format": FORMAT,
                        "version": VERSION,
                        "encoding": self.salt,
                        "problem": self._problem,
                        "checksum": checksum,
                        "done": self.done,
                    }
                )
            )
