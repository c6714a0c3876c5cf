"""What each paper says, as read from experiments/claims/*.yaml."""

import math
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from aeroprog.errors import UserError, unknown

Percentage = Annotated[str, Field(pattern=r"^\d+(\.\d+)?%$")]
Looks = Annotated[list[PositiveInt], Field(min_length=1)] | PositiveInt


@dataclass(frozen=True)
class Margin:
    """The least gain that matters. A relative one applies to the logarithm of the scores."""

    size: float
    is_relative: bool

    @classmethod
    def of(cls, written: float | str) -> "Margin":
        if isinstance(written, str):
            return cls(math.log1p(float(written.removesuffix("%")) / 100), True)
        return cls(written, False)


@dataclass(kw_only=True)
class Side:
    """One side of a comparison: a metric of a job, or a constant."""

    run: str = ""  # overrides on top of the data's and the claim's
    metric: str | None = None  # by default the claim's
    value: float | None = None


@dataclass(kw_only=True)
class Control:
    """Where a claim should fail: with no signal, or with a trivial model."""

    data: str | None = None  # by default the data on which the claim held
    run: str = ""  # overrides for every side
    winner: str = ""  # further overrides for the claimed winner


@dataclass(kw_only=True)
class SweepChoice:
    """A sweep that is run once for each seed. Its summary has both sides' metrics."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Claim:
    """That `winner` does better than each of `against`."""

    says: str
    kind: Literal["measured", "asserted", "our question"]
    where: str = ""
    published: str = ""  # the paper's own figure, from its own data
    untestable: str = ""  # why, if it is
    data: list[str] = field(default_factory=list)
    full_only: list[str] = field(default_factory=list)  # data that is used only under --full
    run: str = ""  # overrides that all sides share
    sweep: SweepChoice | None = None
    metric: str = ""
    lower_is_better: bool = False
    margin: NonNegativeFloat | Percentage | None = None  # by default the paper's for the metric
    seeds: Looks | None = None  # by default the data's
    winner: Side = field(default_factory=Side)
    against: list[Side] = field(default_factory=list)
    control: Control | None = None  # by default the paper's
    built_in: dict[str, str] = field(default_factory=dict)  # why a simulator guarantees it


@dataclass(kw_only=True)
class DataSet:
    run: str  # may use {data_dir}
    about: str
    real: bool = False
    needs: str | None = None  # a folder in data_dir that cannot be downloaded
    events: str | None = None  # the metric that counts test events
    seeds: Looks | None = None  # by default the paper's
    full_seeds: Looks | None = None  # under --full
    splits: list[str] = field(default_factory=list)  # overrides that the seeds take in turn
    names: dict[str, str] = field(default_factory=dict)  # for {name} in metrics and overrides


@dataclass(kw_only=True)
class Comparison:
    """A table of means over seeds, with any figures that its sweep or summary draws."""

    title: str
    text: str = ""
    data: list[str]
    jobs: list[str]
    seeds: PositiveInt | None = None  # by default those of the data's first look
    metrics: list[str] | None = None
    sweep: str | None = None  # the name of a ready sweep
    summary: str | None = None  # the import path of a Sweep class
    published: list[dict[str, Any]] = field(default_factory=list)  # the paper's own table


@dataclass(kw_only=True)
class Redrawn:
    """Figures from one job's own report, with a caption for each file name."""

    data: str
    run: str = ""
    figures: dict[str, str]


@dataclass(kw_only=True)
class Paper:
    title: str
    citation: str
    summary: str = ""  # what it claims
    seeds: Looks = field(default_factory=lambda: [4, 8, 16])
    margins: dict[str, NonNegativeFloat | Percentage] = field(default_factory=dict)
    control: Control | None = None
    longer: str = "trainer.epochs model.encoder_epochs"  # what is tripled for a losing network
    data: dict[str, DataSet]
    claims: list[Claim]
    comparisons: list[Comparison] = field(default_factory=list)
    redrawn: list[Redrawn] = field(default_factory=list)

    def __post_init__(self) -> None:
        strays = sorted(self._data_named() - self.data.keys())
        if strays:
            raise unknown(f"data for the claims of '{self.title}' named", strays[0], self.data)
        for claim in self.claims:
            if not (claim.untestable or (claim.data and claim.metric and claim.against)):
                raise UserError(
                    f"The claim '{claim.says}' needs data, metric and against, or else untestable."
                )

    def margin_of(self, claim: Claim) -> Margin:
        """The claim's own, else that of the longest name with which its metric begins, else 0."""
        if claim.margin is not None:
            return Margin.of(claim.margin)
        fitting = [name for name in self.margins if claim.metric.startswith(name)]
        return Margin.of(self.margins[max(fitting, key=len)] if fitting else 0.0)

    def _data_named(self) -> set[str]:
        names = {redrawn.data for redrawn in self.redrawn}
        for comparison in self.comparisons:
            names.update(comparison.data)
        for claim in self.claims:
            names.update(claim.data, claim.full_only, claim.built_in)
        controls = [self.control, *(claim.control for claim in self.claims)]
        return names | {control.data for control in controls if control and control.data}
