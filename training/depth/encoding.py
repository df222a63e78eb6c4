"""Depth as framework 1's networks see it: its logarithm, mapped to -1..1."""

import math

from torch import Tensor

NEAR_M, FAR_M = 0.3, 15.0
_MIDDLE, _HALF_RANGE = math.log(NEAR_M * FAR_M) / 2, math.log(FAR_M / NEAR_M) / 2


def encode_depth(depth_m: Tensor) -> Tensor:
    return (depth_m.clamp(NEAR_M, FAR_M).log() - _MIDDLE) / _HALF_RANGE


def decode_depth(code: Tensor) -> Tensor:
    return (code.float() * _HALF_RANGE + _MIDDLE).exp()
