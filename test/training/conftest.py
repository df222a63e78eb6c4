import cv2
import numpy as np
import pytest
from transformers import Dinov2Config, Dinov2Model

from training.cli import main
from training.data.water import random_water, submerge
from uw_depth_ros.cli.main import main as uw_depth
from uw_depth_ros.core.image_files import list_images, read_rgbd, write_rgb


@pytest.fixture(scope="session")
def photo_folder(tmp_path_factory, rgbd_folder):
    folder, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for greenness, water in enumerate(("blue", "green")):
        (folder / water).mkdir()
        for image in list_images(rgbd_folder):
            write_rgb(folder / water / image.name, submerge(*read_rgbd(image), random_water(rng, 1, greenness), rng))
    return folder


@pytest.fixture(scope="session")
def small_synthesis(rgbd_folder, photo_folder):
    """Overrides that shrink any framework 1 recipe to seconds, and download nothing."""
    return [
        *(f"data.scenes.rgbd={rgbd_folder}", "data.scenes.held_out=1", "data.scenes.rendered=0"),
        *(f"data.photos={photo_folder}", "data.size=40,32", "data.patch=32,32", "loop.steps=2", "loop.batch_size=4"),
        *("generator.channels=8", "generator.blocks=1", "generator.width=32", "generator.height=32"),
        *("depth.scales=2", "depth.layers=2", "depth.stem=8", "depth.width=32", "depth.height=32"),
        *(
            "discriminator_channels=8",
            "features.network=resnet10t",
            "features.layers=act1",
            "features.pretrained=false",
        ),
    ]


@pytest.fixture(scope="session")
def small_decoder():
    encoder = ("network=resnet10t", "layers=act1", "pretrained=false")
    settings = ("network.widths=4", "network.repeats=1", "crop_px=32", "loop.steps=2", "loop.batch_size=2")
    return [*(f"decoder.network.encoder.{each}" for each in encoder), *(f"decoder.{each}" for each in settings)]


@pytest.fixture(scope="session")
def small_two_image(tmp_path_factory, rgb, small_decoder):
    """The same for framework 2, from a wide colour picture to a tall grey one. The run trains its own decoder."""
    folder = tmp_path_factory.mktemp("pair")
    write_rgb(folder / "wreck.png", rgb)
    cv2.imwrite(str(folder / "sonar.png"), np.random.default_rng(0).integers(120, 250, (70, 33), np.uint8))
    return [
        *(f"source={folder}/wreck.png", f"target={folder}/sonar.png", "decoder_weights=", *small_decoder),
        *("pyramid.channels=8,8", "pyramid.coarsest_px=32", "pyramid.finest_px=48", "loop.steps=2"),
        *("sifid.network=resnet10t", "sifid.layers=act1", "sifid.pretrained=false"),
    ]


@pytest.fixture(scope="session")
def small_teacher(tmp_path_factory, rgbd_folder):
    """The teacher's overrides, and the weights that they give."""
    folder = tmp_path_factory.mktemp("teacher")
    config = Dinov2Config(hidden_size=16, num_hidden_layers=2, num_attention_heads=2, image_size=56)
    Dinov2Model(config).save_pretrained(folder / "vit")
    overrides = ["loop.steps=3", "loop.batch_size=2", f"scenes.rgbd={rgbd_folder}", "scenes.rendered=2", "samples=5"]
    overrides += [
        f"photos={rgbd_folder}",
        f"network.backbone={folder}/vit",
        "network.layers=1,2",
        "network.tuned_blocks=0",
        "network.width=56",
        "network.height=42",
    ]
    assert main(["teacher-cpu", *overrides, "--out", str(folder)]) == 0
    return overrides, folder / "teacher.safetensors"


@pytest.fixture(scope="session")
def small_adapt(tmp_path_factory, photo_folder, small_teacher):
    captures = tmp_path_factory.mktemp("captures")
    assert uw_depth(["augment", str(photo_folder / "blue"), "--out", str(captures), "--min-free-mb", "0"]) == 0
    features = "features.network=resnet10t,features.layers=act1,features.pretrained=false"
    return [
        *(
            f"dataset={captures}",
            f"teacher={small_teacher[1]}",
            "loop.steps=2",
            "loop.batch_size=2",
            "scenes.rendered=2",
        ),
        f"fine_tune=loop.steps=1,data.scenes.rendered=2,{features}",
    ]
