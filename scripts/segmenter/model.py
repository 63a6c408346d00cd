"""The network: a U-Net with a global context, whose second output rates its own mask."""

from __future__ import annotations

import copy
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from arbridge.vision.segmentation.network import CHANNELS, SIDE


def _layer(inputs: int, outputs: int, *, stride: int = 1, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class Segmenter(nn.Module):
    """Layers are named for the side at which they work. Nothing works at the full 64, which would cost the most."""

    def __init__(self) -> None:
        super().__init__()
        self.down32 = _layer(CHANNELS, 16, stride=2, size=4)
        self.down16 = nn.Sequential(_layer(16, 24, stride=2), _layer(24, 24))
        self.down8 = nn.Sequential(_layer(24, 48, stride=2), _layer(48, 48))
        self.down4 = nn.Sequential(_layer(48, 64, stride=2), _layer(64, 64))
        self.context = _layer(64, 64, size=1)
        self.up4 = _layer(64, 48)
        self.up8 = _layer(48, 24)
        self.up16 = _layer(24, 16)
        self.up32 = _layer(16, 8)
        self.mask = nn.Sequential(nn.Conv2d(8, 4, 3, padding=1), nn.PixelShuffle(2))
        self.doubt = _layer(24, 16, size=1)
        self.quality = nn.Sequential(_layer(16 + 48, 32, size=1), nn.Conv2d(32, 1, 1))

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The log-odds of each pixel, and of the mask's overlap with the truth."""
        at32 = self.down32(inputs)
        at16 = self.down16(at32)
        at8 = self.down8(at16)
        at4 = self.down4(at8)
        at4 = self.up4(at4 + self.context(functional.adaptive_avg_pool2d(at4, 1)))
        at16 = at16 + _doubled(self.up8(at8 + _doubled(at4)))
        mask = self.mask(self.up32(at32 + _doubled(self.up16(at16))))
        summary = [functional.adaptive_avg_pool2d(features, 1) for features in (self.doubt(at16), at4)]
        return mask, self.quality(torch.cat(summary, 1))


class _Probabilities(nn.Module):
    def __init__(self, segmenter: Segmenter) -> None:
        super().__init__()
        self.segmenter = segmenter

    def forward(self, inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(odds.sigmoid() for odds in self.segmenter(inputs))


def export(segmenter: Segmenter, path: Path) -> None:
    """As ONNX of opset 13, which OpenCV 4.10 reads. Only PyTorch's older exporter writes that."""
    network = _Probabilities(copy.deepcopy(segmenter)).eval()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
            (torch.zeros(1, CHANNELS, SIDE, SIDE),),
            path,
            input_names=["inputs"],
            output_names=["probability", "quality"],
            opset_version=13,
            dynamo=False,
        )
