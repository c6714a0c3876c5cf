"""Settings encoded as binary genes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from aeroprog.errors import UserError

Value = int | float | str | bool
Settings = dict[str, Value]
MAX_BITS = 32


@dataclass(frozen=True, kw_only=True)
class Gene:
    """One setting: 2**bits values from `low` to `high`, both included, or a list of `choices`.

    Whole-number bounds give whole numbers. `log` spaces the values by ratio.
    """

    key: str
    low: int | float | None = None
    high: int | float | None = None
    bits: int = 6
    log: bool = False
    choices: list[Value] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not isinstance(self.bits, int) or not 1 <= self.bits <= MAX_BITS:
            raise self._refusal(f"bits must be a whole number from 1 to {MAX_BITS}")
        if self.choices:
            if self.low is not None or self.high is not None:
                raise self._refusal("give either choices, or low and high")
            if len(self.choices) > 2**self.bits:
                raise self._refusal(f"{len(self.choices)} choices need more than {self.bits} bits")
        elif not (isinstance(self.low, int | float) and isinstance(self.high, int | float)):
            raise self._refusal("give the numbers low and high, or choices")
        elif self.low > self.high or (self.log and self.low <= 0):
            raise self._refusal("low must be at most high, and above zero on a log scale")

    def decode(self, bits: Sequence[int]) -> Value:
        """The value that `bits` stand for, most significant bit first."""
        number = int("".join(map(str, bits)), 2)
        if self.low is None or self.high is None:
            return self.choices[number * len(self.choices) >> self.bits]
        share = number / (2**self.bits - 1)
        if self.log:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + (self.high - self.low) * share
        whole = isinstance(self.low, int) and isinstance(self.high, int)
        return round(value) if whole else float(f"{value:.6g}")

    def _refusal(self, remedy: str) -> UserError:
        return UserError(f"The search range of {self.key} is not valid: {remedy}.")


def decode(space: Sequence[Gene], genome: Sequence[int]) -> Settings:
    """The settings that a genome stands for; its genes lie end to end."""
    settings = {}
    start = 0
    for gene in space:
        settings[gene.key] = gene.decode(genome[start : start + gene.bits])
        start += gene.bits
    return settings
