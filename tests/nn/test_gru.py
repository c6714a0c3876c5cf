import pytest
import torch
from torch import nn

from aeroprog.nn.gru import GRU


def pair(*sizes, **settings):
    torch.manual_seed(0)
    reference, fused = nn.GRU(*sizes, **settings), GRU(*sizes, **settings)
    fused.load_state_dict(reference.state_dict())
    return reference, fused


def outputs_and_gradients(layer, *inputs):
    inputs = [x.clone().requires_grad_() for x in inputs]
    output, last = layer(*inputs)
    loss = output.sin().sum() + last.square().sum()
    return [output, last, *torch.autograd.grad(loss, [*inputs, *layer.parameters()])]


@pytest.mark.parametrize("with_state", [False, True])
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize(
    ("steps", "batch", "hidden", "layers"), [(1, 1, 1, 1), (40, 3, 7, 3), (4, 150, 32, 2)]
)
def test_outputs_and_gradients_match_pytorch(
    steps, batch, hidden, layers, bidirectional, batch_first, with_state
):
    reference, fused = pair(5, hidden, layers, bidirectional=bidirectional, batch_first=batch_first)
    inputs = [torch.randn((batch, steps, 5) if batch_first else (steps, batch, 5))]
    if with_state:
        inputs.append(torch.randn(layers * (1 + bidirectional), batch, hidden))
    for got, expected in zip(
        *(outputs_and_gradients(layer, *inputs) for layer in (fused, reference)), strict=True
    ):
        torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)


def test_saturated_gates_match_and_nan_is_not_hidden():
    reference, fused = pair(3, 8)
    x = 1e3 * torch.randn(6, 2, 3)
    x[4, 0, 0] = torch.nan
    torch.testing.assert_close(fused(x)[0], reference(x)[0], rtol=1e-4, atol=1e-4, equal_nan=True)


def test_dropout_acts_between_layers_in_training_only():
    reference, fused = pair(3, 8, 2, dropout=0.5)
    x = torch.randn(6, 4, 3)
    first, second = fused(x)[1], fused(x)[1]
    assert torch.equal(first[0], second[0])
    assert not torch.equal(first[1], second[1])
    torch.testing.assert_close(fused.eval()(x)[0], reference.eval()(x)[0])


@pytest.mark.parametrize("x", [torch.ones(6, 2, 3, dtype=torch.float64), torch.ones(6, 3)])
def test_other_input_goes_to_pytorch(x):
    reference, fused = pair(3, 8, dtype=x.dtype)
    assert torch.equal(fused(x)[0], reference(x)[0])


def test_a_wrong_state_shape_is_refused():
    with pytest.raises(RuntimeError, match="Expected hidden size"):
        GRU(3, 8)(torch.ones(6, 2, 3), torch.ones(1, 5, 8))
