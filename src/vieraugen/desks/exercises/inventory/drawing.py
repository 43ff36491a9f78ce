"""Where each box and line of a dependency graph goes: what depends on a thing is left of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from statistics import fmean

BOX_WIDTH, BOX_HEIGHT = 164, 40
_COLUMN, _ROW, _MARGIN = 250, 52, 2


@dataclass(frozen=True)
class Drawing:
    """`boxes` has the top left corner of each id; a line is its two ids and an SVG path."""

    width: int
    height: int
    boxes: dict[str, tuple[int, int]]
    lines: list[tuple[str, str, str]]


def draw(needs: Mapping[str, Sequence[str]]) -> Drawing:
    """Dependencies on ids that are not keys of `needs` are left out."""
    edges = [(id, other) for id, others in needs.items() for other in others if other in needs]
    users: dict[str, list[str]] = {id: [] for id in needs}
    for user, needed in edges:
        users[needed].append(user)
    depth = _depths(users)
    tallest = max(Counter(depth.values()).values(), default=0)
    columns = defaultdict(list)
    for id in needs:
        columns[depth[id]].append(id)

    boxes: dict[str, tuple[int, int]] = {}

    def beside_its_users(id: str) -> float:
        return fmean([boxes[user][1] for user in users[id] if user in boxes] or [0])

    for column, ids in sorted(columns.items()):
        top = _MARGIN + (tallest - len(ids)) * _ROW // 2
        for row, id in enumerate(sorted(ids, key=beside_its_users)):
            boxes[id] = (_MARGIN + column * _COLUMN, top + row * _ROW)
    lines = [(user, needed, _curve(boxes[user], boxes[needed])) for user, needed in edges]
    width = max(columns, default=0) * _COLUMN + BOX_WIDTH + 2 * _MARGIN
    return Drawing(width, tallest * _ROW, boxes, lines)


def _depths(users: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Each id's column, next to what it needs. A circle is cut for this purpose only."""
    above = {id: list(others) for id, others in users.items()}
    while True:
        try:
            order = list(TopologicalSorter(above).static_order())
            break
        except CycleError as error:
            user, needed, *_ = error.args[1]
            above[needed].remove(user)
    depth: dict[str, int] = {}
    for id in order:
        depth[id] = max((depth[user] + 1 for user in above[id]), default=0)
    nearest_need: dict[str, int] = {}
    for id in reversed(order):
        depth[id] = nearest_need.get(id, depth[id] + 1) - 1
        for user in above[id]:
            nearest_need[user] = min(depth[id], nearest_need.get(user, depth[id]))
    return depth


def _curve(start: tuple[int, int], end: tuple[int, int]) -> str:
    x1, y1 = start[0] + BOX_WIDTH, start[1] + BOX_HEIGHT // 2
    x2, y2 = end[0], end[1] + BOX_HEIGHT // 2
    bend = (_COLUMN - BOX_WIDTH) * 2 // 3
    return f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend} {y2} {x2} {y2}"
