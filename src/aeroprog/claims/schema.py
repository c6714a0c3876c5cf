"""What each paper says, as read from experiments/claims/*.yaml."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import PositiveInt

from aeroprog.errors import UserError, unknown


@dataclass(kw_only=True)
class Side:
    """One side of a comparison: a metric of a job, or a constant."""

    run: str = ""  # overrides on top of the data's and the claim's
    metric: str | None = None  # by default the claim's
    value: float | None = None


@dataclass(kw_only=True)
class Claim:
    """That `winner` does better than each of `against`."""

    says: str
    kind: Literal["measured", "asserted", "our question"]
    where: str = ""
    published: str = ""  # the paper's own figure, from its own data
    untestable: str = ""  # why, if it is
    data: list[str] = field(default_factory=list)
    run: str = ""  # overrides that all sides share
    metric: str = ""
    lower_is_better: bool = False
    winner: Side = field(default_factory=Side)
    against: list[Side] = field(default_factory=list)


@dataclass(kw_only=True)
class DataSet:
    run: str  # may use {data_dir}
    about: str
    needs: str | None = None  # a folder in data_dir that cannot be downloaded
    events: str | None = None  # the metric that counts test events


@dataclass(kw_only=True)
class Comparison:
    """A table of means over seeds. `sweep` names a sweep whose figures it should have."""

    title: str
    text: str = ""
    data: list[str]
    jobs: list[str]
    metrics: list[str] | None = None
    sweep: str | None = None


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
    seeds: PositiveInt
    data: dict[str, DataSet]
    claims: list[Claim]
    comparisons: list[Comparison] = field(default_factory=list)
    redrawn: list[Redrawn] = field(default_factory=list)
    deviations: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        users: list[Any] = [*self.claims, *self.comparisons]
        for name in {n for user in users for n in user.data} | {r.data for r in self.redrawn}:
            if name not in self.data:
                raise unknown(f"data for the claims of '{self.title}' named", name, self.data)
        for claim in self.claims:
            if not (claim.untestable or (claim.data and claim.metric and claim.against)):
                raise UserError(
                    f"The claim '{claim.says}' needs data, metric and against, or else untestable."
                )
