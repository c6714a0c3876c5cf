from functools import partial
from typing import get_args

import pytest
import torch

from aeroprog.settings import MergeMode
from aeroprog.studies.rare_failure.models import ae_cnn_bgru
from aeroprog.studies.rare_failure.models.gru import GruNetwork
from aeroprog.studies.rare_failure.models.merged_gru import MergedGRU


def papers_network(merge_mode="concat"):
    torch.manual_seed(0)
    return ae_cnn_bgru.AeCnnBgruNetwork(
        inputs=3,
        outputs=2,
        filters=5,
        kernel=3,
        dilation=2,
        pool=2,
        hidden=4,
        merge_mode=merge_mode,
    )


@pytest.mark.parametrize("merge_mode", get_args(MergeMode))
def test_every_parameter_learns_and_rows_are_independent(merge_mode):
    network = papers_network(merge_mode)
    windows = torch.randn(6, 9, 3, requires_grad=True)
    network(windows)[0].square().sum().backward()
    assert all(parameter.grad.any() for parameter in network.parameters())
    assert windows.grad[0].any(1).all()
    assert not windows.grad[1:].any()


@pytest.mark.parametrize(
    ("layer", "change"),
    [
        ("Conv1d", {"stride": 3}),
        ("Conv1d", {"padding_mode": "circular"}),
        ("MaxPool1d", {"stride": 1}),
        ("MergedGRU", {"num_layers": 2}),
    ],
)
def test_changing_a_layer_in_the_models_file_changes_the_network(monkeypatch, layer, change):
    original = papers_network()
    monkeypatch.setattr(ae_cnn_bgru, layer, partial(getattr(ae_cnn_bgru, layer), **change))
    changed = papers_network()
    changed.load_state_dict(original.state_dict(), strict=False)
    windows = torch.randn(6, 9, 3)
    assert not torch.allclose(changed(windows), original(windows), atol=1e-4)
    assert changed(windows, torch.full([6], 8)).shape == (6, 2)


@pytest.mark.parametrize(("merge_mode", "seen"), [("forward", [0, 1]), ("backward", [1, 2, 3, 4])])
def test_one_direction_reads_only_its_side_of_a_step(merge_mode, seen):
    windows = torch.randn(1, 5, 1, requires_grad=True)
    GruNetwork(1, 1, 4, merge_mode)(windows, torch.tensor([1])).backward()
    assert windows.grad.flatten().nonzero().flatten().tolist() == seen


def test_the_merges_combine_the_same_two_directions():
    windows = torch.randn(6, 9, 3)
    merged = {}
    for merge_mode in ("concat", "sum", "mul", "avg"):
        torch.manual_seed(0)
        merged[merge_mode] = MergedGRU(3, 4, merge_mode)(windows)
    forward, backward = merged["concat"].split(4, dim=1)
    torch.testing.assert_close(merged["sum"], forward + backward)
    torch.testing.assert_close(merged["mul"], forward * backward)
    torch.testing.assert_close(merged["avg"], (forward + backward) / 2)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
def test_a_traced_network_depends_on_its_input():
    network = papers_network().eval()
    example, other = torch.randn(2, 6, 9, 3)
    traced = torch.jit.trace(network, example)
    assert not torch.allclose(traced(other), traced(example), atol=1e-4)
    torch.testing.assert_close(traced(other), network(other), rtol=1e-4, atol=1e-5)
    # A call back into Python could not be saved or exported.
    assert "PythonOp" not in str(traced.inlined_graph)
