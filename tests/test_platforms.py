"""Where pentodb cannot be loaded, it says why."""

from tests.support.commands import python

AS_ON_WINDOWS = "import sys, click; sys.platform = 'win32'; "


def test_on_windows_the_command_and_the_library_say_to_use_wsl():
    command = python(
        "-c",
        f"{AS_ON_WINDOWS}import runpy; runpy.run_module('pentodb', run_name='__main__')",
        "--help",
    )
    assert command.returncode == 1
    assert command.stderr == "Error: pentodb runs on Linux and macOS; on Windows, use WSL\n"
    assert "use WSL" in python("-c", f"{AS_ON_WINDOWS}from pentodb import Rules").stderr


def test_a_failed_import_keeps_its_cause():
    failed = python("-c", "import threading; del threading.Lock; from pentodb import Rules")
    assert "cannot load pentodb.Rules: module 'threading' has no attribute 'Lock'" in failed.stderr
