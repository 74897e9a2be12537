"""Release 0.1, from this repository's history."""

import subprocess
import sys
from pathlib import Path

COMMIT = "987bb3d"


def is_in_history():
    """Not in a shallow clone or an archive."""
    return subprocess.run(["git", "-C", Path(__file__).parent, "cat-file", "-e", COMMIT]).returncode == 0


def install_first_release(folder):
    """Returns a folder that, on PYTHONPATH, makes `taskgate` that release."""
    archive = subprocess.run(
        ["git", "-C", Path(__file__).parents[2], "archive", COMMIT], check=True, capture_output=True
    )
    (source := folder / "source-0.1").mkdir()
    subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", source]
    subprocess.run([sys.executable, "-m", *install, "--target", folder / "0.1"], check=True, capture_output=True)
    return folder / "0.1"
