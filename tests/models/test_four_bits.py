import gguf
import numpy as np
import pytest
from gguf import GGMLQuantizationType as Bits

from vieraugen.models.embedded.four_bits import quantize


def loss(weights, packed, bits):
    return ((gguf.dequantize(packed, bits) - weights) ** 2).mean()


@pytest.mark.parametrize("seed", range(3))
def test_gguf_reads_the_weights_back_with_less_loss_than_from_q4_0(seed):
    weights = np.random.default_rng(seed).standard_t(6, (16, 1024)).astype(np.float32) / 50
    plain = loss(weights, gguf.quantize(weights, Bits.Q4_0), Bits.Q4_0)
    assert loss(weights, quantize(weights), Bits.Q4_K) < 0.85 * plain


@pytest.mark.parametrize("value", [0, 0.25, -0.25])
def test_equal_weights_keep_their_value(value):
    weights = np.full((2, 256), value, np.float32)
    assert loss(weights, quantize(weights), Bits.Q4_K) < 1e-6
