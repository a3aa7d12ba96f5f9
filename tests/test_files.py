"""The one way to write a file, through both commands that use it."""

import os
import resource
import stat
import subprocess
import sys

import pytest

from pentodb import DatabaseError, save_svg
from pentodb.files import writing
from tests.support.commands import cli, python, refusal
from tests.support.games import GAME

pytestmark = pytest.mark.usefixtures("isolated")

WRITERS = pytest.mark.parametrize(
    ("command", "start"), [(["export"], "# pentodb"), (["query", "start", "--svg"], "<svg")]
)


@pytest.fixture
def old(tmp_path):
    assert cli("solve", GAME).exit_code == 0  # an export needs something to write
    (tmp_path / "old").write_text("precious")
    yield tmp_path / "old"
    assert not list(tmp_path.glob(".*")), "a draft was left"


@WRITERS
def test_a_read_only_file_is_refused(old, command, start):
    old.chmod(0o444)
    assert "cannot write old: it is read-only" in refusal(*command, "old")
    assert old.read_text() == "precious"


@WRITERS
def test_mode_and_links_are_kept(old, command, start):
    old.chmod(0o640)
    os.symlink("old", "link")
    assert cli(*command, "link").exit_code == cli(*command, "new").exit_code == 0
    assert os.path.islink("link") and old.read_text().startswith(start)
    assert stat.S_IMODE(old.stat().st_mode) == 0o640
    old.with_name("plain").touch()
    assert os.stat("new").st_mode == os.stat("plain").st_mode


@WRITERS
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_a_log_that_stdout_appends_to_is_continued(old, command, start, name):
    with old.open("a") as log:
        subprocess.run([sys.executable, "-m", "pentodb", *command, name], stdout=log, check=True)
    text = old.read_text()
    assert text.startswith("precious") and start in text and "Wrote" not in text


@WRITERS
def test_a_disk_that_takes_no_more_leaves_the_old_file(old, command, start):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    run = python("-B", "-m", "pentodb", *command, "old", preexec_fn=limit)
    assert (run.returncode, run.stderr) == (1, "Error: cannot write old: File too large\n")
    assert old.read_text() == "precious"


@WRITERS
@pytest.mark.parametrize("name", ["absent/", "loop", "old/below", "/dev/fd/999"])
def test_names_that_cannot_be_written(old, command, start, name):
    os.symlink("loop", "loop")
    if name == "absent/" and command[0] == "query":
        name = "absent/deeper"  # Click has dropped the slash
    assert f"cannot write {name}" in refusal(*command, name)


def test_a_pipe_or_device_stays_what_it_is():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        save_svg("<svg/>", "pipe")
        assert reader.read() == "<svg/>"
    with pytest.raises(DatabaseError, match="No space left"):
        save_svg("<svg/>", "/dev/full")


def test_an_interruption_leaves_no_draft(old):
    with pytest.raises(KeyboardInterrupt), writing(old) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert old.read_text() == "precious"


def test_the_draft_of_a_private_file_is_private(old):
    old.chmod(0o600)
    with writing(old) as stream:
        assert stat.S_IMODE(os.fstat(stream.fileno()).st_mode) == 0o600


def test_a_killed_process_leaves_the_old_file(tmp_path):
    (tmp_path / "old").write_text("precious")
    script = "import os, pentodb.files as f\nwith f.writing('old'): os.kill(os.getpid(), 9)"
    assert python("-c", script).returncode == -9 and (tmp_path / "old").read_text() == "precious"
