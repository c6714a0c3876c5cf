"""A recurrent network's batches: windows of lives to train on, and whole lives to judge it on."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from aeroprog.nn.training import Batch
from aeroprog.studies.health_stage.problem.features import ROWS_AT_ONCE, Inputs
from aeroprog.studies.health_stage.problem.lives import life_slices

NO_WINDOW = -1


def windows(inputs: Inputs, possible: np.ndarray, length: int) -> list[Tensor]:
    """Each life, cut into windows of `length` readings. Four tensors, with a row per window:

    - readings (windows, length, inputs);
    - possible (windows, length, classes). Padding allows every class, and so costs nothing;
    - each window's number;
    - the number of the window before it in its life, or `NO_WINDOW`.
    """
    position = inputs.rows.groupby("life").cumcount().to_numpy()
    step = position % length
    window = np.cumsum(step == 0) - 1
    number = np.arange(window[-1] + 1)
    starts_life = position[step == 0] == 0
    previous = np.where(starts_life, NO_WINDOW, number - 1)

    sequences = inputs.sequences()
    readings = np.zeros((len(number), length, sequences.shape[1]), np.float32)
    readings[window, step] = sequences
    classes = np.ones((len(number), length, possible.shape[1]), np.float32)
    classes[window, step] = possible
    return [torch.from_numpy(array) for array in (readings, classes, number, previous)]


class WholeLives:
    """Batches of lives in their order, each padded to its longest. Four tensors in each:

    - readings (lives, steps, inputs);
    - possible (lives, steps, classes);
    - label (lives, steps): the class to score against, or `UNKNOWN`;
    - judged (lives, steps): false for padding, and for readings that only build up the state.
    """

    def __init__(
        self, inputs: Inputs, possible: np.ndarray, label: np.ndarray, judged: np.ndarray
    ) -> None:
        columns = [
            torch.from_numpy(inputs.sequences()),
            torch.tensor(possible, dtype=torch.float32),
            torch.tensor(label),
            torch.tensor(judged),
        ]
        self.batches: list[Batch] = []
        for lives in _groups(life_slices(inputs.rows["life"])):
            parts = [[column[life] for life in lives] for column in columns]
            self.batches.append([pad_sequence(part, batch_first=True) for part in parts])

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Batch]:
        return iter(self.batches)


def _groups(lives: list[slice]) -> list[list[slice]]:
    """Runs of lives that have at most `ROWS_AT_ONCE` rows once padded. A longer life is alone."""
    groups: list[list[slice]] = []
    longest = 0
    for life in lives:
        length = life.stop - life.start
        longest = max(longest, length)
        if not groups or longest * (len(groups[-1]) + 1) > ROWS_AT_ONCE:
            groups.append([])
            longest = length
        groups[-1].append(life)
    return groups
