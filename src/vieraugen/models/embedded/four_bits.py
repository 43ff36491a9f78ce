"""llama.cpp's Q4_K format, which the gguf package reads but does not write.

Against Q4_0, at the same size, it loses less and reads prompts faster. A block holds eight groups
of 32 weights. A weight is `step * level - offset`, with a level from 0 to 15; each group's step and
offset are six-bit multiples of two half-precision numbers at the head of the block.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

BLOCK = 256
_GROUP = 32
_TOP_LEVEL = 15
_TOP_MULTIPLE = 63
_FITS = 3


def quantize(rows: Floats) -> Bytes:
    # One column per group: NumPy reduces across rows much faster than along short ones.
    groups = np.ascontiguousarray(rows.reshape(-1, _GROUP).T)
    offset = np.maximum(-groups.min(axis=0), 0)
    step = (groups.max(axis=0) + offset) / _TOP_LEVEL
    for _ in range(_FITS):
        step, offset = _least_squares(groups, _levels(groups, step, offset), step)
    step_unit, steps = _multiples(step)
    offset_unit, offsets = _multiples(offset)
    levels = _levels(groups, _times(step_unit, steps), _times(offset_unit, offsets))
    pairs = levels.astype(np.uint8).T.reshape(-1, 4, 2, _GROUP)
    parts = (
        step_unit.view(np.uint8),
        offset_unit.view(np.uint8),
        steps[:, :4] | steps[:, 4:] >> 4 << 6,
        offsets[:, :4] | offsets[:, 4:] >> 4 << 6,
        steps[:, 4:] & 15 | offsets[:, 4:] << 4,
        (pairs[:, :, 0] | pairs[:, :, 1] << 4).reshape(-1, BLOCK // 2),
    )
    return np.hstack(parts).astype(np.uint8).reshape(len(rows), -1)


def _levels(groups: Floats, step: Floats, offset: Floats) -> Floats:
    levels: Floats = (groups + offset) * _inverse(step)
    return np.rint(levels, out=levels).clip(0, _TOP_LEVEL, out=levels)


def _least_squares(groups: Floats, levels: Floats, step: Floats) -> tuple[Floats, Floats]:
    """The step and offset that fit these levels best. A group of equal weights keeps its step."""
    level, weight = levels.mean(axis=0), groups.mean(axis=0)
    variance = np.einsum("ij,ij->j", levels, levels) / _GROUP - level**2
    covariance = np.einsum("ij,ij->j", levels, groups) / _GROUP - level * weight
    step = np.where(variance > 0, covariance * _inverse(variance), step)
    return step, np.maximum(step * level - weight, 0)


def _multiples(values: Floats) -> tuple[NDArray[np.float16], Bytes]:
    blocks = values.reshape(-1, BLOCK // _GROUP)
    unit = (blocks.max(axis=1, keepdims=True) / _TOP_MULTIPLE).astype(np.float16)
    multiples = np.rint(blocks * _inverse(unit.astype(np.float32)))
    return unit, multiples.clip(0, _TOP_MULTIPLE).astype(np.uint8)


def _times(unit: NDArray[np.float16], multiples: Bytes) -> Floats:
    return (unit.astype(np.float32) * multiples).astype(np.float32).ravel()


def _inverse(values: Floats) -> Floats:
    inverse: Floats = np.divide(1, values, out=np.zeros_like(values), where=values > 0)
    return inverse
