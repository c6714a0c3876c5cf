"""The settings that studies share, and how any YAML settings become a checked dataclass.

Nothing heavy is imported here, so these are checked before training libraries load.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)

from aeroprog.errors import UserError, unknown

Share = Annotated[float, Field(ge=0, le=1)]
Protocol = Literal["forecast", "paper"]
MergeMode = Literal["concat", "sum", "mul", "avg", "forward", "backward"]


@dataclass(kw_only=True)
class General:
    """The settings at the top of conf/config.yaml."""

    seed: Annotated[int, Field(ge=0, lt=2**31)]
    output_dir: str
    data_dir: str
    report: bool
    refit: bool = True
    jackknife: bool = False
    force: bool


@dataclass(kw_only=True)
class Tracking:
    """The `mlflow` settings: where a run is filed, and under what name."""

    experiment: str | None = None
    run_name: str | None = None
    tags: dict[str, str | bool] = field(default_factory=dict)


@dataclass(kw_only=True, frozen=True)
class Schedule:
    """The `trainer` group, with its gaps filled from the model's `schedules`."""

    name: str = "default"
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    patience: PositiveInt | None = None  # None trains every epoch
    one_cycle: bool = False  # warm the learning rate up, then anneal it to nothing
    rate_per_100_epochs: Annotated[float, Field(gt=0, le=1)] = 1.0  # a factor, without one_cycle
    weight_decay: NonNegativeFloat = 0.0  # AdamW's
    clip_norm: PositiveFloat | None = None  # of the gradient
    max_batches: PositiveInt | None = None  # per epoch
    accelerator: Literal["auto", "cpu", "gpu"] = "auto"
    threads: PositiveInt = 1
    checkpoint: bool = False
    published: list[str] = field(default_factory=list)  # which values the paper gives
    lightning: dict[str, Any] = field(default_factory=dict)  # further arguments of pl.Trainer


@dataclass(kw_only=True, frozen=True)
class Threshold:
    """How a score becomes an alert."""

    name: Literal["best_f1", "alert_budget", "min_cost", "fixed"]
    value: Share = 0.5
    false_alerts_per_1000: NonNegativeFloat = 1.0
    miss_cost: PositiveFloat = 10.0
    false_alert_cost: PositiveFloat = 1.0


@dataclass(kw_only=True, frozen=True)
class Horizon:
    """How far ahead a model looks. With `stages`, `length` is the width of one stage."""

    length: PositiveInt
    unit: Literal["legs", "days", "months", "cycles"]
    stages: Annotated[int, Field(ge=2)] | None = None

    def __str__(self) -> str:
        return f"{self.length} {self.unit.removesuffix('s' if self.length == 1 else '')}"


@dataclass(kw_only=True, frozen=True)
class ClassLoss:
    """Cross-entropy times `positive_weight` on the rare classes, times (1 - p) ** `gamma`."""

    name: Literal["focal", "weighted_ce", "ce"]
    gamma: NonNegativeFloat = 0.0
    positive_weight: PositiveFloat = 1.0


def check(kind: Any, values: Mapping[str, Any], group: str, shared: Mapping[str, Any] = {}) -> Any:
    """Make the dataclass `kind` from a group's `values` and those of `shared` that it declares."""
    names = {f.name for f in fields(kind) if f.init}
    surplus = sorted(values.keys() - names)
    if surplus:
        raise unknown(f"{group or 'top-level'} setting", surplus[0], names - shared.keys())
    given = {name: shared[name] for name in names & shared.keys()} | dict(values)
    rules = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
    )
    try:
        # A bare dataclass accepts no config of ours; inside a list it inherits one.
        return TypeAdapter(list[kind], config=rules).validate_python([given])[0]
    except ValidationError as error:
        problem = error.errors()[0]
        path = [str(part) for part in problem["loc"][1:]]
        key = ".".join(path if path and path[0] in shared else [group, *path]).lstrip(".")
        if problem["type"] == "missing":
            raise UserError(f"{key} is needed. Set it with {key}=VALUE.") from None
        raise UserError(f"{key}={problem['input']} is not valid. {problem['msg']}.") from None


def build(settings: Mapping[str, Any], group: str, shared: Mapping[str, Any] = {}) -> Any:
    """Import the dataclass that `settings["_target_"]` names, and make it from the rest."""
    values = dict(settings)
    if "_target_" not in values:
        raise UserError(f"The {group}'s YAML file needs _target_, the import path of its class.")
    kind = import_class(values.pop("_target_"), group)
    return check(kind, values, group, shared)


def import_class(target: str, group: str, follow_moves: bool = False) -> Any:
    """The dataclass at an import path. One of ours that has moved is followed, or pointed to."""
    module, _, name = target.rpartition(".")
    try:
        kind = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        moved = _moved_to(target)
        if moved and follow_moves:
            return import_class(moved, group)
        remedy = "Install its package, or put its folder on PYTHONPATH."
        if moved:
            remedy = f"It is now {moved}."
        raise UserError(
            f"{group}._target_={target} cannot be imported ({error}). {remedy}"
        ) from None
    if not is_dataclass(kind):
        raise UserError(f"{target} must be a dataclass. Put @dataclass(kw_only=True) above it.")
    return kind


def _moved_to(target: str) -> str | None:
    """Where the class of that name is today, within its study or else within the package."""
    *folders, name = target.split(".")
    if folders[:1] != ["aeroprog"]:
        return None
    source = Path(__file__).parents[1]
    within = folders[:3] if folders[1:2] == ["studies"] else folders[:1]
    for path in sorted(source.joinpath(*within).rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        if f"\nclass {name}(" in text or f"\nclass {name}:" in text:
            found = ".".join([*path.relative_to(source).with_suffix("").parts, name])
            return found if found != target else None
    return None
