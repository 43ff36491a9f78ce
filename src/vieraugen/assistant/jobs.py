"""Where a message with two jobs divides. One job's words would mislead the other's tool."""

import re
from collections.abc import Iterator
from itertools import islice

from vieraugen.assistant.routing import CANNOT, CHAT, FOLLOW_UP, Names, phrasings_of
from vieraugen.core.desk import Registry

_JOINT = re.compile(
    r"(?<=\S)(?:(?P<word>[,.;?]?(?: "
    r"(?:und|and|dann|then|danach|anschließend|außerdem|sowie|also|(?<=, )(?:plus|dazu)))+)"
    r"|[;?!]|(?<=[^\W\d]{4}|...€|\d{4})\.) (?=\S+ \S)",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"(?:wie|wieviele?|was|wer|welche[mnrs]?|how|what|who|which)\b", re.I)
_POINTS_BACK = re.compile(
    r"(?i)^(?:what|which|was|welche|wie|how)\w* .*\b(?:it|their|they|das|er)\b"
)
# "I was at Falk's on Monday." is no job, and the next sentence needs it.
_REPORTS = re.compile(r"(?i)(?:i|we|ich|wir)\b(?!.{0,12}(?:need|want|like|brauch|möchte|hätte))")
_MOST_JOINTS = 12
# In log-odds: each part must fit its own tool so much better than the other's.
_DISTINCT = 2.5


def divided(request: str, chosen: Names, registry: Registry) -> tuple[str, str] | None:
    """Where the supervisor has named two jobs, or else the wording leaves no doubt of two.

    A tool with no example requests works on an earlier tool's result, and is no job of its own.
    """
    tools = registry.tools
    jobs = [name for name in chosen if name not in tools or tools[name].requests]
    if len(jobs) > 2 or FOLLOW_UP in jobs:
        return None
    named = len(jobs) == 2 and CHAT not in jobs
    if not named and any(name in tools and tools[name].dictated for name in jobs):
        return None
    found = [
        (distinct, parts)
        for distinct, evident, parts in _divisions(request, registry)
        if named or evident
    ]
    return max(found)[1] if found else None


def possible_parts(request: str) -> Iterator[str]:
    for joint in _joints(request):
        yield from (request[: joint.start()], request[joint.end() :])


def _joints(request: str) -> list[re.Match[str]]:
    return list(islice(_JOINT.finditer(request), _MOST_JOINTS))


def _divisions(request: str, registry: Registry) -> Iterator[tuple[float, bool, tuple[str, str]]]:
    for joint in _joints(request):
        parts = request[: joint.start()], request[joint.end() :]
        if joint[0] == ". " and _REPORTS.match(parts[0]):
            continue
        first, second = map(phrasings_of(registry).fit, parts)
        one, other = next(iter(first)), next(iter(second))
        rivals = second[one], second[(FOLLOW_UP,)], second[(CHAT,)]
        distinct = min(first[one] - max(first[other], first[(CHAT,)]), second[other] - max(rivals))
        # "in Bonn and Aachen" goes on with a list, and "find them and export them" with one plan.
        goes_on = (joint["word"] and parts[1][0].isupper()) or other[: len(one)] == one
        # Of two sentences, one often only gives the background.
        background = (CANNOT,) in (one, other) or bool(_POINTS_BACK.search(parts[1]))
        goes_on = goes_on or (joint[0] in (". ", "? ") and background)
        two_questions = joint["word"] and all(map(_QUESTION.match, parts)) and one != (CHAT,)
        yield distinct, bool(two_questions) or (distinct >= _DISTINCT and not goes_on), parts
