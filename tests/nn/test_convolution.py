import pytest
import torch
from torch import nn

from aeroprog.nn import convolution


def assert_same_outputs_and_gradients(ours, reference):
    ours.load_state_dict(reference.state_dict())
    step_by_step = torch.randn(3, 11, 4).transpose(1, 2)
    for sequences in (step_by_step, torch.randn(3, 4, 11), torch.randn(4, 11)):
        sequences.requires_grad_()
        results = []
        for layer in (ours, reference):
            output = layer(sequences)
            gradients = torch.autograd.grad(output.sin().sum(), [sequences, *layer.parameters()])
            results.append([output, *gradients])
        torch.testing.assert_close(*results, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"stride": 3, "padding": 2},
        {"dilation": 2, "padding": "same"},
        {"groups": 2, "bias": False, "padding": "valid"},
        {"padding": 1, "padding_mode": "reflect"},
    ],
)
def test_the_convolution_honours_every_argument(arguments):
    ours = convolution.Conv1d(4, 6, 3, **arguments)
    assert_same_outputs_and_gradients(ours, nn.Conv1d(4, 6, 3, **arguments))


@pytest.mark.parametrize(
    "arguments", [{}, {"ceil_mode": True}, {"stride": 1, "padding": 1}, {"dilation": 2}]
)
def test_the_pooling_honours_every_argument(arguments):
    ours = convolution.MaxPool1d(3, **arguments)
    assert_same_outputs_and_gradients(ours, nn.MaxPool1d(3, **arguments))


def test_the_pooling_returns_indices_if_asked():
    _, indices = convolution.MaxPool1d(2, return_indices=True)(torch.tensor([[1.0, 2, 4, 3]]))
    assert indices.tolist() == [[1, 2]]


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(("kernel", "dilation"), [(1, 1), (3, 2), (4, 1), (4, 2)])
def test_same_padding_is_pytorchs(kernel, dilation):
    padding = convolution.same_padding(kernel, dilation)
    assert_same_outputs_and_gradients(
        convolution.Conv1d(4, 6, kernel, dilation=dilation, padding=padding),
        nn.Conv1d(4, 6, kernel, dilation=dilation, padding="same"),
    )
