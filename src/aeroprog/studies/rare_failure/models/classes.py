"""A network's classes: 0 is a healthy step, and k one before a failure of its k-th component."""

import numpy as np
from torch import Tensor
from torch.nn import functional


def classes_of(labels: np.ndarray, seed: int) -> np.ndarray:
    """(steps, components) labels → (steps,) classes.

    A step that precedes failures of several components goes to one of them at random.
    """
    positive = labels.any(1)
    lots = np.random.default_rng(seed).random((positive.sum(), labels.shape[1]))
    classes = np.zeros(len(labels), int)
    classes[positive] = (labels[positive] * lots).argmax(1) + 1
    return classes


def with_healthy_class(logits: Tensor) -> Tensor:
    """(rows, components) → (rows, 1 + components). The healthy class's logit is fixed at 0."""
    return functional.pad(logits, (1, 0))


def failure_probabilities(logits: Tensor) -> Tensor:
    """(rows, components) logits → each component's share of the softmax, in double precision."""
    return with_healthy_class(logits.double()).softmax(1)[:, 1:]
