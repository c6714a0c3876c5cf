"""A drop-in `nn.GRU` that is faster on the CPU, where PyTorch has no fused kernel for it.

The whole time loop is one compiled call. Arrays are laid out as (gate, time, batch, hidden),
so that the gate maths is a flat loop that vectorises whatever the hidden size.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional as F

_compile: Any = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "arcp", "reassoc", "nsz"}
)
# The constants are float32, or the compiled loops would widen to float64.
_ONE = np.float32(1)
_HALF = np.float32(0.5)
_SATURATION = np.float32(7.5)  # beyond it, tanh is within 1e-6 of 1
# Eleven terms of Lambert's continued fraction for tanh, as a ratio of polynomials in x².
_TOP = np.array(
    [7.27309195e-11, 1.56007822e-07, 4.9142464e-05, 0.00467836257, 0.142857143, 1], np.float32
)
_BOTTOM = np.array(
    [4.80024068e-09, 3.27616427e-06, 0.000550395597, 0.030075188, 0.476190476, 1], np.float32
)


class GRU(nn.GRU):
    """`nn.GRU` with the same parameters and results. Only batched CPU float32 input is fused."""

    def forward(self, input: Any, hx: Tensor | None = None) -> tuple[Any, Tensor]:
        if not self._can_fuse(input):
            return super().forward(input, hx)
        directions = 2 if self.bidirectional else 1
        x = input.transpose(0, 1) if self.batch_first else input
        if hx is None:
            hx = x.new_zeros(self.num_layers * directions, x.shape[1], self.hidden_size)
        self.check_forward_args(input, hx, None)
        weights: Any = self.all_weights
        last = []
        for layer in range(self.num_layers):
            if layer:
                x = F.dropout(x, self.dropout, self.training)
            index = layer * directions
            output = _Layer.apply(x, hx[index], *weights[index])
            last.append(output[-1])
            if self.bidirectional:
                reverse = _Layer.apply(x.flip(0), hx[index + 1], *weights[index + 1])
                last.append(reverse[-1])
                output = torch.cat([output, reverse.flip(0)], 2)
            x = output
        return (x.transpose(0, 1) if self.batch_first else x), torch.stack(last)

    def _can_fuse(self, x: Any) -> bool:
        return (
            isinstance(x, Tensor)
            and x.is_cpu
            and x.dtype == self.weight_ih_l0.dtype == torch.float32
            and x.dim() == 3
            and x.numel() > 0
            and self.bias
            # A tracer, such as that of the ONNX export, would record the fused loop as a constant.
            and not torch.jit.is_tracing()
            and not torch.compiler.is_compiling()
        )


class _Layer(torch.autograd.Function):
    """One direction of one layer: (time, batch, input) to (time, batch, hidden)."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, h0: Tensor, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor, b_hh: Tensor
    ) -> Tensor:
        x = x.contiguous()
        steps, batch, _ = x.shape
        hidden = h0.shape[1]
        # Only the backward pass needs every step's gates. Without it, one slot stays in the cache.
        slots = steps if any(ctx.needs_input_grad) else 1
        gates = x.new_empty(4, slots, batch, hidden)
        states = x.new_empty(steps + 1, batch, hidden)
        states[0] = h0
        transposed = [_array(w.view(3, hidden, -1).transpose(1, 2)) for w in (w_ih, w_hh)]
        # The candidate's two biases stay apart, because the reset gate scales only one of them.
        bias = torch.cat([(b_ih + b_hh)[: 2 * hidden], b_ih[2 * hidden :], b_hh[2 * hidden :]])
        tiled_bias = bias.view(4, 1, hidden).expand(4, _block_rows(batch, hidden), hidden)
        _forward(_array(x), *transposed, _array(tiled_bias), gates.numpy(), states.numpy())
        ctx.save_for_backward(x, w_ih, w_hh, gates, states)
        return states[1:].clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        x, w_ih, w_hh, gates, states = map(_array, ctx.saved_tensors)
        _, steps, batch, hidden = gates.shape
        d_gates = np.empty_like(gates)
        d_state = np.zeros_like(states[0])
        w_hh = w_hh.reshape(3, hidden, hidden)
        _backward(
            _array(d_output), w_hh, gates, states, d_gates, d_state, _block_rows(batch, hidden)
        )
        d_gates = d_gates.reshape(4, steps * batch, hidden)
        by_input = [0, 1, 2]  # the gates that the input's weights feed
        by_state = [0, 1, 3]  # and those that the state's weights feed
        inputs = x.reshape(steps * batch, -1)
        previous = states[:-1].reshape(steps * batch, hidden)
        d_bias = np.ones(steps * batch, np.float32) @ d_gates
        d_x = None
        if ctx.needs_input_grad[0]:
            parts = [d_gates[gate] @ w for gate, w in enumerate(w_ih.reshape(3, hidden, -1))]
            d_x = torch.from_numpy(parts[0] + parts[1] + parts[2]).view(x.shape)
        gradients = (
            d_state,
            np.concatenate([d_gates[gate].T @ inputs for gate in by_input]),
            np.concatenate([d_gates[gate].T @ previous for gate in by_state]),
            d_bias[by_input].ravel(),
            d_bias[by_state].ravel(),
        )
        return d_x, *map(torch.from_numpy, gradients)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def _block_rows(batch: int, hidden: int) -> int:
    """How many sequences run through time together: so few that a step stays in the CPU cache."""
    return min(batch, max(4096 // hidden, 16))


@_compile
def _tanh(x: np.float32) -> np.float32:
    """Within 1e-6 of the C library's tanh, which does not vectorise."""
    x = _SATURATION if x > _SATURATION else x
    x = -_SATURATION if x < -_SATURATION else x
    top = _TOP[0]
    bottom = _BOTTOM[0]
    for k in range(1, 6):
        top = top * (x * x) + _TOP[k]
        bottom = bottom * (x * x) + _BOTTOM[k]
    return x * top / bottom


@_compile
def _forward(x: Any, w_ih: Any, w_hh: Any, bias: Any, gates: Any, states: Any) -> None:
    """Fill `states[1:]`, and `gates`: reset, update, candidate, the candidate's recurrent term."""
    steps, batch, _ = x.shape
    rows, hidden = bias.shape[1:]
    from_input = np.empty((3, rows, hidden), np.float32)
    from_state = np.empty((3, rows, hidden), np.float32)
    flat_input = from_input.reshape(3, -1)
    flat_state = from_state.reshape(3, -1)
    flat_bias = bias.reshape(4, -1)
    slots = gates.shape[1]
    flat_gates = gates.reshape(4, slots, -1)
    flat_states = states.reshape(steps + 1, -1)
    for first in range(0, batch, rows):
        end = min(first + rows, batch)
        low = first * hidden
        high = end * hidden
        for t in range(steps):
            slot = t % slots
            for g in range(3):
                np.dot(x[t, first:end], w_ih[g], from_input[g, : end - first])
                np.dot(states[t, first:end], w_hh[g], from_state[g, : end - first])
            # Separate loops: the compiler won't vectorise one that writes to many arrays.
            for g in range(2):
                gate = flat_gates[g, slot, low:high]
                for k in range(high - low):
                    total = flat_input[g, k] + flat_state[g, k] + flat_bias[g, k]
                    gate[k] = _HALF + _HALF * _tanh(_HALF * total)  # the sigmoid
            reset = flat_gates[0, slot, low:high]
            update = flat_gates[1, slot, low:high]
            candidate = flat_gates[2, slot, low:high]
            recurrent = flat_gates[3, slot, low:high]
            old = flat_states[t, low:high]
            new = flat_states[t + 1, low:high]
            for k in range(high - low):
                recurrent[k] = flat_state[2, k] + flat_bias[3, k]
            for k in range(high - low):
                candidate[k] = _tanh(flat_input[2, k] + flat_bias[2, k] + reset[k] * recurrent[k])
            for k in range(high - low):
                new[k] = candidate[k] + update[k] * (old[k] - candidate[k])


@_compile
def _backward(
    d_output: Any, w_hh: Any, gates: Any, states: Any, d_gates: Any, d_state: Any, rows: int
) -> None:
    """Fill `d_gates`, taken before the activations, and `d_state`, of the initial state."""
    steps, batch, hidden = d_output.shape
    through_gates = np.empty((3, rows, hidden), np.float32)
    through = through_gates.reshape(3, -1)
    flat_gates = gates.reshape(4, steps, -1)
    flat_d = d_gates.reshape(4, steps, -1)
    flat_states = states.reshape(steps + 1, -1)
    flat_output = d_output.reshape(steps, -1)
    for first in range(0, batch, rows):
        end = min(first + rows, batch)
        low = first * hidden
        high = end * hidden
        d_h = d_state.reshape(-1)[low:high]
        for t in range(steps - 1, -1, -1):
            reset = flat_gates[0, t, low:high]
            update = flat_gates[1, t, low:high]
            candidate = flat_gates[2, t, low:high]
            recurrent = flat_gates[3, t, low:high]
            d_reset = flat_d[0, t, low:high]
            d_update = flat_d[1, t, low:high]
            d_candidate = flat_d[2, t, low:high]
            d_recurrent = flat_d[3, t, low:high]
            old = flat_states[t, low:high]
            d_out = flat_output[t, low:high]
            for k in range(high - low):
                d_h[k] += d_out[k]
            for k in range(high - low):
                d_candidate[k] = d_h[k] * (_ONE - update[k]) * (_ONE - candidate[k] * candidate[k])
            for k in range(high - low):
                d_update[k] = d_h[k] * (old[k] - candidate[k]) * update[k] * (_ONE - update[k])
            for k in range(high - low):
                d_recurrent[k] = d_candidate[k] * reset[k]
            for k in range(high - low):
                d_reset[k] = d_recurrent[k] * recurrent[k] * (_ONE - reset[k])
            for g in range(3):
                np.dot(
                    d_gates[3 if g == 2 else g, t, first:end],
                    w_hh[g],
                    through_gates[g, : end - first],
                )
            for k in range(high - low):
                d_h[k] = d_h[k] * update[k] + through[0, k] + through[1, k] + through[2, k]
