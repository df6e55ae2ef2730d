"""Runs the command as a user would, in an empty folder. The variable TROTTER names the program."""

import os
import subprocess

import pytest


class Trotter:
    def __init__(self, folder):
        self.folder = folder
        self.program = os.environ["TROTTER"]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *args, **options):
        options.setdefault("env", os.environ | {"TZ": "UTC", "HOME": str(self.folder)})
        if "input" not in options:
            options["stdin"] = subprocess.DEVNULL
        return subprocess.run(
            [self.program, *args],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            timeout=120,
            check=False,
            **options,
        )

    def run(self, script, *args, **options):
        self.write("script.pig", script)
        return self.call(*args, "script.pig", **options)

    def lines(self, script, *args):
        """What a script that must succeed prints."""
        done = self.run(script, *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.split("\n")[:-1]

    def error(self, script, *args):
        """The messages of a script that must fail without crashing."""
        done = self.run(script, *args)
        assert 0 < done.returncode < 126, done.stdout + done.stderr
        return done.stderr

    def names(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir())


@pytest.fixture
def trotter(tmp_path):
    return Trotter(tmp_path)
