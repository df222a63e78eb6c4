import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins import MixedPrecision
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from uw_depth_ros.errors import InputError

from line_fit import fit

LINE = torch.tensor([[3.0, -1.0]])


@pytest.mark.parametrize("machine", [{}, {"precision": "bf16-mixed"}, {"workers": 1}])
def test_a_run_learns_and_draws_its_curves(tmp_path, machine):
    task, _ = fit(tmp_path, **machine)
    torch.testing.assert_close(task.networks[1].weight, LINE, atol=0.15, rtol=0)
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("line/error")] == [20, 40, 60]
    assert board.Tags()["images"] == ["samples"]


def test_a_nan_loss_stops_the_run_and_it_resumes_as_if_unbroken(tmp_path):
    with pytest.raises(InputError, match="line/error is not finite at step 25"):
        fit(tmp_path / "broken", fail_at=25)
    resumed, unbroken = fit(tmp_path / "broken")[0], fit(tmp_path / "unbroken")[0]
    assert len(resumed.seen) == 40
    assert torch.equal(resumed.networks[1].weight, unbroken.networks[1].weight)


def test_a_run_resumes_under_fp16s_loss_scaling(tmp_path, monkeypatch):
    fit(tmp_path, steps=10)
    # Fabric gives a CPU no fp16, so it gets the plugin that a GPU without bf16 would.
    scaled = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", init_scale=64))
    monkeypatch.setattr("training.run._launch", lambda _: Fabric(accelerator="cpu", plugins=scaled))
    torch.testing.assert_close(fit(tmp_path)[0].networks[1].weight, LINE, atol=0.15, rtol=0)
    assert torch.load(tmp_path / "checkpoint.pt")["states"]["precision"]["scale"] > 0


def test_a_folder_of_another_run_is_left_alone(tmp_path):
    fit(tmp_path)
    with pytest.raises(InputError, match="seed=0, not 1"):
        fit(tmp_path, seed=1)


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(Payload(), tmp_path / "checkpoint.pt")
    with pytest.raises(InputError, match=r"checkpoint\.pt: not a whole checkpoint"):
        fit(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_two_processes_draw_different_batches_and_keep_equal_weights(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*torchrun, f"--master-port={port}", Path(__file__).with_name("line_fit.py"), tmp_path]
    subprocess.run(command, check=True, timeout=180, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    first, second = (torch.load(tmp_path / f"rank{rank}.pt") for rank in (0, 1))
    assert not torch.equal(first["first"], second["first"])
    assert torch.equal(first["weight"], second["weight"])
    torch.testing.assert_close(first["weight"], LINE, atol=0.15, rtol=0)
