import os
import sys

from causalsat.cli.terminal import status_line


def test_the_latest_progress_is_shown_though_nothing_more_is_reported(monkeypatch):
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with status_line() as progress:
            progress("an early step")
            progress("a long \x1b step")
            assert shown.read(200).endswith(rb" s: a long \x1b step")
        assert shown.read(200).endswith(b"\r\x1b[K")


def test_there_is_no_progress_without_a_terminal(capsys):
    with status_line() as progress:
        assert progress is None
