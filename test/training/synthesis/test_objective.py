"""Each equation against a value worked out by hand, with networks simple enough to do that for."""

import math
from types import SimpleNamespace

import pytest
import torch

from training.synthesis import objective
from training.synthesis.discriminators import Verdict

WEIGHTS = objective.Weights()


def filled(*values):
    return torch.tensor(values, dtype=torch.float32).reshape(1, 1, 1, -1)


def numbers(losses):
    return {name: loss.item() for name, loss in losses.items()}


def judge(pictures):
    """Realness and Q are the picture's mean; blue is always three times as likely as green."""
    mean = pictures.mean((1, 2, 3))[:, None]
    return Verdict(mean, torch.tensor([[math.log(3), 0]]).expand(len(mean), 2), mean)


def test_the_translators_objective_is_equation_11():
    # Adds 0.2 for green water, and a tenth of z.
    generator = SimpleNamespace(translate=lambda picture, depth, style: picture + 0.2 * style[0, 1] + 0.1 * style[0, 2])
    batch = {"hazy": filled(0.1, 0.3), "depth_input": None, "style": torch.tensor([[0, 1, 1.0]])}
    batch["other_latent"] = torch.tensor([[-1.0]])
    losses = objective.translator_losses(generator, judge, lambda picture: [picture, 2 * picture], batch, WEIGHTS)
    # The fake is (0.4, 0.6), its return to air (0.5, 0.7), and the other z's (0.2, 0.4).
    expected = {"adversarial": 0.25, "class": math.log(4), "feature": 0.3 + 0.6, "reconstruction": 0.4}
    assert numbers(losses) == pytest.approx(expected | {"info": 0.1 * 0.5, "diversity": -0.1 * 0.2})


@pytest.mark.parametrize(("label", "likelihood"), [([0, 1], 1 / 4), ([1, 0], 3 / 4), ([0, 0], 3 / 4)])
def test_the_water_discriminators_objective_is_equation_10_and_it_labels_unlabelled_photos(label, likelihood):
    batch = {"real": filled(0.7), "fake": filled(0.2), "real_water": torch.tensor([label], dtype=torch.float32)}
    losses = objective.water_discriminator_losses(judge, batch, WEIGHTS)
    assert numbers(losses) == pytest.approx({"adversarial": 0.09 + 0.04, "class": -math.log(likelihood)})


def test_a_continuous_colour_code_is_a_mix_of_the_classes():
    loss = objective.water_class(torch.tensor([[math.log(3), 0]]), torch.tensor([[0.4, 0.6]]))
    assert loss.item() == pytest.approx(0.4 * math.log(4 / 3) + 0.6 * math.log(4))


def test_the_depth_objectives_are_equations_9_12_and_13_on_known_pixels():
    batch = {"fake": None, "depth_input": filled(0.5, 0, 9), "known": filled(1, 1, 0).bool()}
    generators = lambda _: (filled(0.3, 0.4, 0), filled(0, 1, 1))  # noqa: E731
    losses = objective.depth_losses(generators, torch.nn.Identity(), batch, WEIGHTS)
    assert numbers(losses) == pytest.approx({"adversarial": 1 / 3, "coarse": 50 * 0.3, "fine": 25 * math.log(1.5 * 2)})
    losses = objective.depth_discriminator_losses(torch.nn.Identity(), batch)
    assert numbers(losses) == pytest.approx({"adversarial": 1.25 / 3 + 2 / 3})
