"""Real processes that start in a moment, since they are forked from one that is warm."""

import multiprocessing
import os
from contextlib import ExitStack
from unittest import mock

import pytest

from vieraugen.__main__ import main

FORKING = multiprocessing.get_context("forkserver")
FORKING.set_forkserver_preload(["tests.support.warm"])


@pytest.fixture
def spawn(database):
    """`spawn(function, *arguments, **environment)`. What is left at the end is killed."""
    with ExitStack() as stack:

        def start(function, *arguments, **environment):
            environment = {**os.environ, **environment}
            process = FORKING.Process(target=_within, args=[environment, function, arguments])
            process.start()
            stack.callback(kill, process)
            return process

        yield start


def kill(process):
    process.kill()
    process.join()


def command(arguments, model=None):
    """The `vieraugen` command; with `model`, whichever model it connects to is that one."""
    with ExitStack() as stack:
        if model:
            stack.enter_context(
                mock.patch("vieraugen.core.model_choice.connect", return_value=model)
            )
        main([str(argument) for argument in arguments])


def _within(environment, function, arguments):
    os.environ.clear()
    os.environ.update(environment)
    function(*arguments)
