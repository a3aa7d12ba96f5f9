"""Ctrl-C ends a command at any moment, without a traceback."""

import pytest

from pentodb import Pentodb
from tests.support.commands import cli, python

pytestmark = pytest.mark.usefixtures("isolated")

SCRIPT = """
import ctypes, runpy, signal, sys, time

def press():
    signal.raise_signal(signal.{signal})

class Finalized:
    __del__ = staticmethod(press)

def caught():
    try:
        press()
    except BaseException:
        pass

def converted():
    try:
        press()
    except BaseException:
        raise ImportError("cannot load")

def on_import(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        {action}
        time.sleep(60)

sys.addaudithook(on_import)
runpy.run_module("pentodb", run_name="__main__")
"""


def interrupt(module, action, signal="SIGINT"):
    script = SCRIPT.format(module=module, action=action, signal=signal)
    run = python("-c", script, "build", "--board", "4x5", "--ply", "2", "--table", timeout=50)
    return run.returncode, run.stderr


@pytest.mark.parametrize("action", ["press()", "Finalized()"])
def test_during_start_up(action):
    assert interrupt("click", action) == (130, "Interrupted.\n")


@pytest.mark.parametrize(
    ("action", "signal"),
    [
        ("Finalized()", "SIGINT"),
        ("Finalized()", "SIGTERM"),
        ("ctypes.CFUNCTYPE(None)(press)()", "SIGINT"),
        ("caught()", "SIGINT"),
        ("converted()", "SIGINT"),
    ],
)
def test_in_code_that_would_drop_it(action, signal):
    assert interrupt("numpy", action, signal) == (130, "Interrupted. Finished work is kept.\n")


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("certify", ["solve", "--certificate", "proof"]),
        ("import_from", ["import", "proof"]),
        ("stats", ["stats"]),
    ],
)
def test_work_that_is_lost_is_not_said_to_be_kept(monkeypatch, method, words):
    def press(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pentodb, method, press)
    result = cli(*words, "--board", "4x5")
    assert (result.exit_code, result.stderr) == (130, "Interrupted.\n")
