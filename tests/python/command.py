"""Runs the glintkit command."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from glintkit.cli import main

ROOT = Path(__file__).parents[2]


def glintkit(*arguments):
    """In this process, which saves the second that its imports take."""
    argv, stdout, stderr = ["glintkit", *map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", argv),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    status = ended.value.code or 0
    if isinstance(status, str):  # as Python ends with a message
        print(status, file=stderr)
        status = 1
    return subprocess.CompletedProcess(argv, status, stdout.getvalue(), stderr.getvalue())


def glintkit_process(*arguments, **environment):
    command = [sys.executable, "-m", "glintkit", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
