"""What a model sees: counts per code and step, past failures, part ages and asset attributes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from aeroprog.maintenance.profile import Profile
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.problem.timeline import DAY_S, Timeline, asset_of, latest
from aeroprog.tables.columns import as_text
from aeroprog.tables.reader import fold

MAX_LEVELS = 20  # of one text attribute


@dataclass
class Steps:
    """A row per leg or day, sorted by asset and time."""

    asset: np.ndarray  # (steps,) numbers
    first: np.ndarray  # (steps,) the asset's first step
    counts: csr_array  # (steps, codes + 1); the last column counts all other codes
    age: np.ndarray  # (steps, components) days since the last replacement, NaN if none is known
    fitted_at: np.ndarray  # (steps, components) the first step with the present part
    attributes: np.ndarray  # (assets, attributes), NaN where unknown
    failures: np.ndarray  # (steps, components) the asset's failures so far
    days_observed: np.ndarray  # (steps,) since the asset's first step or removal
    whole: bool = False  # a step is labelled from its whole sequence, as in toy_sequence
    context_for_all: bool = False  # the paper's networks read `context` too

    def only(self, components: np.ndarray) -> "Steps":
        """The same steps, for the components with these numbers."""
        return replace(
            self,
            age=self.age[:, components],
            fitted_at=self.fitted_at[:, components],
            failures=self.failures[:, components],
        )

    def messages_only(self) -> "Steps":
        """The same steps, with nothing that removals or the assets table could tell."""
        return replace(
            self,
            age=np.full_like(self.age, np.nan),
            fitted_at=np.broadcast_to(self.first[:, None], self.fitted_at.shape),
            attributes=self.attributes[:, :0],
            failures=np.zeros_like(self.failures),
            days_observed=np.zeros_like(self.days_observed),
        )

    def recent_failures(self, rows: np.ndarray, length: int) -> np.ndarray:
        """(rows, components) failures that became known in each row's last `length` steps."""
        before = np.maximum(rows - length, self.first[rows])
        return self.failures[rows] - self.failures[before]

    def window(self, rows: np.ndarray, length: int) -> np.ndarray:
        """(rows, length) step numbers, oldest first, with -1 before an asset's first step."""
        steps = rows[:, None] + np.arange(1 - length, 1)
        return np.where(steps >= self.first[rows, None], steps, -1)

    def trailing(self, rows: np.ndarray, length: int, since: np.ndarray | None = None) -> csr_array:
        """A (rows, steps) matrix that sums per-step values over each row's last `length` steps.

        `since` is (steps,): the earliest step that counts. By default it is the asset's first.
        """
        earliest = self.first if since is None else since
        begin = np.maximum(rows - length + 1, earliest[rows])
        sizes = rows - begin + 1
        ends = np.append(0, np.cumsum(sizes))
        steps = np.arange(ends[-1]) + np.repeat(begin - ends[:-1], sizes)
        ones = np.ones(len(steps), np.float32)
        return csr_array((ones, steps, ends), (len(rows), len(self.first)))

    def context(self, rows: np.ndarray) -> np.ndarray:
        """What the paper ignores: each part's age, the youngest's, and the asset's attributes.

        The shape is (rows, components + 1 + attributes).
        """
        age = self.age[rows]
        youngest = np.fmin.reduce(age, axis=1)
        return np.column_stack([age, youngest, self.attributes[self.asset[rows]]])


@dataclass
class Task:
    """What a model is fitted on. `labels` is (steps, components); the splits are step numbers."""

    steps: Steps
    components: list[str]
    labels: np.ndarray
    train: np.ndarray
    validation: np.ndarray


@dataclass
class Features:
    """What is learned from training data to turn any log into steps."""

    by_leg: bool
    codes: list[str]
    components: list[str]
    attributes: list[tuple[str, str | None]]  # a numeric column, or a text column and a level
    assets: list[str]  # those that training saw
    profile: Profile | None = None  # of their numeric attributes
    inputs: str | None = None  # as `dataset.inputs`

    @classmethod
    def fit(
        cls, timeline: Timeline, logs: LogRecords, train: np.ndarray, components: list[str]
    ) -> "Features":
        codes = timeline.messages.code[np.isin(timeline.messages.step, train)].value_counts()
        codes = codes[codes > 0]
        commonest_first = codes.sort_index().sort_values(ascending=False, kind="stable").index
        vocabulary = list(commonest_first[: logs.settings.max_codes])
        assets = list(timeline.assets[np.unique(timeline.asset[train])])
        table = _attribute_table(logs, pd.Index(assets))
        inputs = logs.settings.inputs
        if inputs == "paper":
            table = table[[]]
        attributes = _varying_attributes(table)
        profile = Profile.of(table)
        return cls(timeline.by_leg, vocabulary, components, attributes, assets, profile, inputs)

    def code_numbers(self, codes: pd.Series) -> np.ndarray:
        """Each code's column. Those outside the vocabulary share the last."""
        column = {fold(code): number for number, code in enumerate(self.codes)}
        number, names = pd.factorize(codes)
        return np.array([column.get(fold(name), len(column)) for name in names], int)[number]

    def transform(self, timeline: Timeline, logs: LogRecords) -> Steps:
        asset = timeline.asset
        first = np.searchsorted(asset, asset)
        ages = []
        fitted_at = []
        failures = []
        for component in self.components:
            age, first_with_part = _present_part(timeline, component)
            ages.append(age)
            fitted_at.append(np.maximum(first_with_part, first))
            failures.append(_failures_so_far(timeline, component))
        steps = Steps(
            asset=asset,
            first=first,
            counts=self._counts(timeline),
            age=np.stack(ages, axis=1, dtype=np.float32),
            fitted_at=np.stack(fitted_at, axis=1),
            attributes=self._attributes(logs, timeline),
            failures=np.stack(failures, axis=1, dtype=np.float32),
            days_observed=_days_observed(timeline, first),
            context_for_all=self.inputs == "all",
        )
        return steps.messages_only() if self.inputs == "paper" else steps

    def _counts(self, timeline: Timeline) -> csr_array:
        messages = timeline.messages[timeline.messages.step >= 0]
        cells = (messages.step.to_numpy(), self.code_numbers(messages.code))
        shape = (len(timeline.keys), len(self.codes) + 1)
        return csr_array((np.ones(len(messages), np.float32), cells), shape)

    def _attributes(self, logs: LogRecords, timeline: Timeline) -> np.ndarray:
        table = _attribute_table(logs, timeline.assets)
        values = np.full((len(table), len(self.attributes)), np.nan, np.float32)
        for i, (name, level) in enumerate(self.attributes):
            if name in table and level is None:
                values[:, i] = pd.to_numeric(table[name], errors="coerce")
            elif name in table:
                text = as_text(table[name])  # a fleet of only 737s reads as numbers
                values[:, i] = (text.map(fold) == level).astype(float).where(text != "")
        return values


def _present_part(timeline: Timeline, component: str) -> tuple[np.ndarray, np.ndarray]:
    """For each step, the part's age in days and its first step. NaN and 0 if never replaced."""
    removals = timeline.removals
    replaced = removals[removals.component.map(fold) == fold(component)]
    known = timeline.known
    last = latest(replaced.key.to_numpy(), known)
    # Where there is no earlier removal, `last` is -1, and picks the appended value.
    seconds = known - np.append(replaced.key, 0)[last]
    first_step = np.append(replaced.step, -1)[last] + 1
    return np.where(last >= 0, seconds / DAY_S, np.nan), first_step


def _failures_so_far(timeline: Timeline, component: str) -> np.ndarray:
    removals = timeline.removals
    failed = removals[removals.failure & (removals.component.map(fold) == fold(component))]
    running_count = failed.groupby("asset").cumcount() + 1
    return np.append(running_count, 0)[latest(failed.key.to_numpy(), timeline.known)]


def _days_observed(timeline: Timeline, first: np.ndarray) -> np.ndarray:
    """An export's removals may reach further back than its messages."""
    removed = timeline.removals.key
    first_removal = removed.groupby(asset_of(removed.to_numpy())).min()
    first_removal = first_removal.reindex(range(len(timeline.assets)), fill_value=2**62)
    began = np.minimum(timeline.keys[first], first_removal.to_numpy()[timeline.asset])
    return (timeline.known - began) / DAY_S


def _varying_attributes(table: pd.DataFrame) -> list[tuple[str, str | None]]:
    """Each numeric column, and each text column's commonest levels that several assets share."""
    attributes: list[tuple[str, str | None]] = []
    for name, column in sorted(table.items()):
        if column.nunique() < 2:
            continue
        if pd.api.types.is_numeric_dtype(column):
            attributes.append((name, None))
        else:
            assets = column.map(fold, na_action="ignore").value_counts().sort_index()
            levels = assets[assets > 1].nlargest(MAX_LEVELS).index
            attributes += [(name, level) for level in levels]
    return attributes


def _attribute_table(logs: LogRecords, assets: pd.Index) -> pd.DataFrame:
    table = logs.tables.get("assets", pd.DataFrame({"asset": []}))
    return table.set_index("asset").reindex(assets)
