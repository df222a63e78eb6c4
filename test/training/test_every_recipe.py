"""A few steps of each shipped recipe, from pictures to the files that it promises."""

import pytest

from training.cli import main
from training.recipe import load_recipe, shipped_recipes
from uw_depth_ros.backends.model_file import probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend

PRODUCTS = {
    "teacher": ["teacher.safetensors"],
    "distil": ["flight.onnx"],
    "export": ["flight.onnx"],
    "synthesis": ["translator.onnx", "class_by_latent.png", "samples.png"],
    "synthesise": ["rgbd/000001.depth.png"],
    "sheets": ["class_by_latent.png", "blue_to_green.png"],
    "two-image": ["translated.png", "reconstructed.png", "scales.png", "metrics.json", "two_image.onnx"],
    "adapt": ["adapted.onnx", "report.json", "translator/translator.onnx"],
    "adain-decoder": ["adain.safetensors"],
}
RECIPES = [name for name in shipped_recipes() if load_recipe(name).job != "prepare"]  # test_prepare.py has those


@pytest.fixture(scope="module")
def small(
    tmp_path_factory,
    rgbd_folder,
    photo_folder,
    small_synthesis,
    small_two_image,
    small_decoder,
    small_teacher,
    small_adapt,
):
    """For each job, overrides that take seconds and download nothing."""
    folder = tmp_path_factory.mktemp("small")
    loop = ["loop.steps=3", "loop.batch_size=2"]
    scenes = [f"scenes.rgbd={rgbd_folder}", "scenes.rendered=2"]
    teacher, taught = small_teacher
    distil = [*loop, *scenes, f"teacher={taught}", f"photos={rgbd_folder}", "pretrained=false"]
    assert main(["paper-cpu", *small_synthesis, "--out", str(folder / "paper")]) == 0
    return {
        "teacher": teacher,
        "distil": [*distil, "network.width=96", "network.height=64", "cut_outs=2"],
        "synthesis": small_synthesis,
        "fine-tune": [f"start={folder}/paper", f"data.target={photo_folder}"],
        "synthesise": [*scenes, "count=2"],
        "adapt": small_adapt,
        "two-image": small_two_image,
        "adain-decoder": [*small_decoder, f"photos={photo_folder}"],
    }


@pytest.mark.parametrize("accelerator", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("recipe", RECIPES)
def test_the_recipe_runs_and_its_models_load(small, tmp_path, recipe, accelerator):
    job = load_recipe(recipe).job
    machine = [f"machine.accelerator={accelerator}", "machine.workers=0"]
    overrides = small.get(job, []) + (small["fine-tune"] if "fine-tune" in recipe else [])
    overrides += ["network.tuned_blocks=1"] if recipe == "teacher" else []
    assert main([recipe, *overrides, *machine, "--out", str(tmp_path)]) == 0
    assert all((tmp_path / product).exists() for product in PRODUCTS[job])
    for path in tmp_path.glob("*.onnx"):
        backend = OnnxRuntimeBackend(path)
        assert backend.run(probe_inputs(backend.model.input_shapes))
        assert backend.model.metadata["training_data"]
        assert str(tmp_path.parent) not in str(backend.model.metadata)
