import pytest
import torch
from torch import nn

from training.two_image.adain import adain, statistics
from training.two_image.networks import Cbam, Generator, PictureNorm, five_layers
from training.two_image.objective import Direction, Given, Weights, gradient_penalty
from training.two_image.pyramid import PyramidShape, climb
from training.two_image.scale_task import given_by


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def picture(rows=12, columns=16):
    return torch.rand(1, 3, rows, columns) * 2 - 1


def test_the_default_pyramid_is_the_papers():
    assert PyramidShape().sizes((600, 600)) == [(side, side) for side in (100, 120, 144, 173, 208, 250)]
    assert PyramidShape().sizes((3, 4000))[::5] == [(16, 100), (40, 250)]


@pytest.mark.parametrize(("bias", "kept"), [(50.0, "coarser"), (-50.0, "draft")])
def test_the_mask_blends_the_scale_below_with_the_draft(bias, kept):
    generator, source, coarser = Generator(4, attention=True), picture(), picture()
    nn.init.constant_(generator.mask[-1].bias, bias)
    expected = coarser if kept == "coarser" else generator.draft(source).tanh()
    torch.testing.assert_close(generator(source, coarser), expected)


def test_cbam_weighs_channels_and_then_places():
    cbam, features = Cbam(8), torch.randn(1, 8, 9, 11)
    by_channel = cbam.channels(features.mean((2, 3))) + cbam.channels(features.amax((2, 3)))
    weighed = features * by_channel.sigmoid()[..., None, None]
    by_place = cbam.places(torch.stack([weighed.mean(1), weighed.amax(1)], dim=1)).sigmoid()
    torch.testing.assert_close(cbam(features), weighed * by_place)


def test_a_trained_scale_gives_what_it_gave_in_training():
    norm, features = PictureNorm(3), picture() + 5
    torch.testing.assert_close(norm.train()(features), norm.eval()(features), atol=1e-4, rtol=0)


def test_adain_takes_the_styles_mean_and_spread():
    style = picture(7, 9) * 3 + 1
    torch.testing.assert_close(statistics(adain(picture(), style)), statistics(style), atol=1e-3, rtol=0)


def test_the_gradient_penalty_is_zero_only_at_unit_slope():
    judge = nn.Conv2d(3, 1, 1)
    for slope, penalty in ((1, 0), (3, 4)):
        nn.init.constant_(judge.weight, slope / 3**0.5)
        assert gradient_penalty(judge, picture(9, 20), picture()).item() == pytest.approx(penalty, abs=1e-4)


def test_the_style_independent_losses_compare_the_source_with_its_mixtures():
    judge, source, translated, restyled = five_layers(3, 4, 1, True), picture(), picture(), picture()

    def losses(restyled):
        given = Given(source, picture(), source, source, source, 0.25, restyled)
        return Direction(None, None, judge, given).discriminator_losses(translated, Weights(consistency=2))

    for name, mixture in (("instance level", 0.25 * source + 0.75 * translated), ("vector level", restyled)):
        torch.testing.assert_close(losses(restyled)[name], 2 * (judge(source) - judge(mixture)).abs().mean())
    assert set(losses(None)) == {"adversarial", "gradient penalty"}


def test_training_on_kept_lower_scales_equals_running_both_whole_pyramids():
    there, back = ([Generator(4, True) for _ in range(3)] for _ in range(2))
    sources, targets = ([picture(rows, rows + wider) for rows in (8, 10, 13)] for wider in (3, -2))
    direction = Direction(there[2], back[2], None, given_by(there[:2], back[:2], sources, targets, 0.5, None))
    translated = climb(there, sources)
    torch.testing.assert_close(direction.translate(), translated[-1])
    torch.testing.assert_close(direction.restore(translated[-1]), climb(back, translated)[-1])
    torch.testing.assert_close(there[2](targets[2], direction.given.coarser_target), climb(there, targets)[-1])
