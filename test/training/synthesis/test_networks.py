import pytest
import torch
from torch.nn import functional

from training.depth.densenet import DenseBlock, DenseNetPair, DenseShape
from training.synthesis.generator import Generator, GeneratorShape, StyledConv


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_dense_block_equals_the_textbook_one():
    block, features = DenseBlock(6, layers=3, growth=2).eval(), torch.randn(1, 6, 5, 5)
    stack = features
    for index, weight in enumerate(block.from_input.weight.split(2)):
        whole = torch.cat([weight, block.from_earlier[index - 1].weight], dim=1) if index else weight
        stack = torch.cat([stack, block.norms[index](functional.conv2d(stack, whole, padding=1)).relu()], dim=1)
    torch.testing.assert_close(block(features), stack[:, 6:])


def test_each_depth_generator_has_eleven_blocks_and_the_fine_one_reads_the_coarse():
    pair = DenseNetPair(DenseShape())
    assert sum(isinstance(module, DenseBlock) for module in pair.fine_generator.modules()) == 11
    pair.codes(torch.randn(2, 3, 32, 32))[1].sum().backward()
    assert pair.coarse_generator.stem[0].weight.grad.abs().sum() > 0


def test_the_fast_norm_of_training_equals_the_exported_one():
    layer, features, style = StyledConv(3, 4), torch.randn(2, 3, 8, 8), torch.randn(2, 3)
    torch.testing.assert_close(layer.train()(features, style), layer.eval()(features, style), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("other", [[0, 1, 0], [1, 0, 1], [0, 0, 0]], ids=["class", "latent", "air"])
def test_the_style_survives_instance_norm_far_from_any_border(other):
    generator = Generator(GeneratorShape(channels=8, blocks=1)).eval()
    picture, depth = torch.rand(1, 3, 96, 96), torch.rand(1, 1, 96, 96)
    first, second = (generator.translate(picture, depth, torch.tensor([style]).float()) for style in ([1, 0, 0], other))
    assert (first - second)[..., 44:52, 44:52].abs().mean() > 0.03
