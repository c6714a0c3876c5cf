"""What the models of all studies have in common. Each study's `fitted.Model` adds `fit`."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from aeroprog.errors import UserError

if TYPE_CHECKING:
    from aeroprog.nn.lightning import NetworkData, NetworkModule


class AnyModel(ABC):
    @abstractmethod
    def fit(self, data: Any) -> Any:
        """Learn from the training part of the study's data, and choose on its validation part."""

    def lightning(self, data: Any, number: int) -> "tuple[NetworkModule, NetworkData]":
        """The untrained module and the batches that `fit` uses for one of its networks.

        A model with a network per component or channel counts them from 0.
        """
        raise UserError(
            f"{type(self).__name__} has no Lightning module. Choose a model with a network."
        )


def check_network_number(number: int, count: int) -> None:
    if not 0 <= number < count:
        raise UserError(f"There is no network {number}. This model has 0 to {count - 1}.")
