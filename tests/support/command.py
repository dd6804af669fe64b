"""Running a command in the test's own process. Starting Python would be most of a test's time."""

import io
import os
import sys
import tempfile
from contextlib import chdir
from subprocess import CompletedProcess
from unittest.mock import patch

from sessionbrowser.cli import program


def run_here(arguments, cwd, variables):
    argv, status = ["sessionbrowser", *map(os.fspath, arguments)], 0
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as stdout,
        tempfile.TemporaryFile("w+", encoding="utf-8") as stderr,
    ):
        with (
            patch.multiple(sys, argv=argv, stdin=io.StringIO(), stdout=stdout, stderr=stderr),
            patch.dict(os.environ, variables, clear=True),
            chdir(cwd),
        ):
            try:
                program.run()
            except SystemExit as leaving:
                status = leaving.code or 0
        return CompletedProcess(argv, status, _written(stdout), _written(stderr))


def _written(file):
    file.seek(0)
    return file.read().replace("\r\n", "\n")
