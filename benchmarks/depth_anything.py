"""Write Depth Anything V2 Small's network as ONNX, for `uw-depth benchmark --reference`.

It is built from its published configuration with random weights, which take the same time as the real ones.
"""

import sys
import warnings
from pathlib import Path

import torch
from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation

INPUT_SHAPE = (1, 3, 252, 322)


class DepthAnythingSmall(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = DepthAnythingConfig()  # the defaults are the Small model
        config.backbone_config.out_indices = [3, 6, 9, 12]
        self.network = DepthAnythingForDepthEstimation(config)
        self.eval()

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.network(pixels).predicted_depth


def export(path: Path) -> None:
    network = DepthAnythingSmall()
    path.parent.mkdir(parents=True, exist_ok=True)
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(network, (torch.zeros(INPUT_SHAPE),), path, opset_version=17, dynamo=False)
    print(f"wrote {path}: {sum(weight.numel() for weight in network.parameters()) / 1e6:.1f}M parameters")


if __name__ == "__main__":
    export(Path(sys.argv[1]))
