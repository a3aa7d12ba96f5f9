"""An earlier version of the package, taken from git."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from tools.benchmarks.baseline import ROOT

RELEASE = os.environ.get("PENTODB_RELEASE", "49b7e7c")
_WORKLOADS = Path(__file__).with_name("workloads.py")


def release_and_now(folder: Path) -> tuple[Path, Path]:
    """Unpacks the release into a folder. Returns the two trees that hold a package."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "pentodb"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "release", filter="data")
    return folder / "release", ROOT


def variables_for(tree: Path) -> dict[str, str]:
    """The environment in which Python imports that tree's package."""
    return os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}


def seconds_for(tree: Path, workload: str, folder: Path) -> float:
    """Runs one of `workloads.py` with that tree's package."""
    command = [sys.executable, "-P", str(_WORKLOADS), workload, str(folder)]
    return float(subprocess.check_output(command, env=variables_for(tree)))
