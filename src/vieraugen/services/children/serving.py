"""The child's side. Keep this module's imports small: every child carries them."""

import os
import pickle
import signal
import sys
from collections.abc import Callable


def serve(answer: Callable[..., object]) -> None:
    """Answers calls until standard input closes, as it does when the parent ends in any way."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    calls = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    # What a library prints must not get between the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while calls.peek(1):
        arguments = pickle.load(calls)
        try:
            reply = (True, answer(*arguments))
        except Exception as error:
            reply = (False, str(error))
        pickle.dump(reply, replies)
        replies.flush()
