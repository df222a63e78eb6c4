"""A frozen ImageNet network's inner features, for perceptual losses."""

from dataclasses import dataclass, field

import timm
from torch import Tensor, nn

from training.pretrained import fetching
from training.tensors import imagenet_normalised


@dataclass
class FeatureSettings:
    network: str = "vgg19.tv_in1k"
    """A timm name."""
    layers: list[str] = field(default_factory=lambda: [f"features.{index}" for index in (1, 6, 11, 20, 29)])
    """Its modules' names. These are VGG19's relu1_1 to relu5_1."""
    pretrained: bool = True


class Features(nn.Module):
    def __init__(self, settings: FeatureSettings) -> None:
        super().__init__()
        with fetching(settings.network):
            network = timm.create_model(settings.network, settings.pretrained).eval()
            self.extractor = timm.models.create_feature_extractor(network, list(settings.layers))
        self._levels = network.pretrained_cfg["mean"], network.pretrained_cfg["std"]
        self.eval().requires_grad_(False)

    def forward(self, signed: Tensor) -> list[Tensor]:
        return list(self.extractor(imagenet_normalised(signed * 0.5 + 0.5, *self._levels)).values())
