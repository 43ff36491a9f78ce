"""Named points between approval and delivery at which a test can have the process killed."""

import os
from typing import Literal

Point = Literal[
    "approval.before_commit",
    "approval.committed",
    "effect.started",
    "effect.delivered",
    "effect.before_commit",
    "effect.committed",
    "mail.marked_sending",
    "mail.handed_over",
]


def fault_point(name: Point) -> None:
    if os.environ.get("VIERAUGEN_KILL_AT") == name:
        os.kill(os.getpid(), 9)
