"""An exercise as files for facilitators, auditors and other tools, marked as an exercise."""

from typing import Literal

Format = Literal["msel", "handbook", "guide", "json", "navigator", "attack-flow", "critic-log"]
