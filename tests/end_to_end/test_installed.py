"""The demo, as installed outside the checkout. Only the dependencies are borrowed from the tests' environment."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from conftest import has_screenshot

ROOT = Path(__file__).parents[2]


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)  # by way of the sdist
    return next(folder.glob("*.whl"))


def git_url(folder):
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for command in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m all",
    ):
        run("git", *command.split(), cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo(tmp_path, source):
    installed = tmp_path / "installed"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        installed,
        source(tmp_path / "source"),
    )
    # -S leaves out the editable install, so nothing can come from the checkout.
    environment = os.environ | {
        "PYTHONPATH": f"{installed}{os.pathsep}{sysconfig.get_path('purelib')}",
        "TMPDIR": str(tmp_path),
    }
    assert all((installed / "monitor" / name).exists() for name in ("py.typed", "templates/alert.html", "config.toml"))
    if source is git_url:  # one run of the same files is enough
        return
    out = run(sys.executable, "-S", installed / "bin" / "recordmon", "demo", cwd=tmp_path, env=environment)
    report = Path(re.search(r"Open the report in a browser: (.*)", out)[1])
    assert "the wrapper was repaired" in report.read_text()
    assert has_screenshot(report)
