"""Our own trees: one model for all components, on features that mean the same for each.

counts --> the component's telling codes, strongest first --> sums over several windows --+
its own part's age, its past and recent failures, the youngest part's age, attributes ----+--> trees

A component has few failures, but what a warning or an ageing part looks like is much the same for
all. Only messages logged since the present part was fitted are counted.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from aeroprog.estimators.trees import BoostedTrees
from aeroprog.studies.rare_failure.fitted import CONTEXT, HISTORY, Model, Trained
from aeroprog.studies.rare_failure.models.evidence import code_evidence, hardness, log_lift
from aeroprog.studies.rare_failure.models.past_rate import fleet_rates, rate_ratios
from aeroprog.studies.rare_failure.models.sampling import Sampler, chunks
from aeroprog.studies.rare_failure.problem.features import Steps, Task

Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, labels and weights


@dataclass
class SharedFeatures:
    windows: list[int]  # in steps
    columns: list[np.ndarray]  # for each component, its codes' columns of the counts
    log_lifts: list[np.ndarray]  # for each component, of those codes
    fleet_rates: np.ndarray  # (components,) failures a day

    def of(self, steps: Steps, rows: np.ndarray, number: int) -> np.ndarray:
        """(rows, features) for one component, with -1 for an unknown age or attribute.

        Features are rounded, as scikit-learn is slow to bin over 255 distinct weighted values.
        """
        counts = steps.counts[:, self.columns[number]]
        features = []
        for length in self.windows:
            sums = (steps.trailing(rows, length, steps.fitted_at[:, number]) @ counts).toarray()
            features += [sums, np.round(sums @ self.log_lifts[number])]
            features.append(steps.recent_failures(rows, length)[:, number])
        ages = _two_digits(steps.age[rows])
        features += [
            rate_ratios(steps, rows, self.fleet_rates, prior=1)[:, number].round(1),
            ages[:, number],
            np.fmin.reduce(ages, axis=1),
            steps.attributes[steps.asset[rows]],
            np.full(len(rows), self.fleet_rates[number]),  # tells the components apart
        ]
        return np.nan_to_num(np.column_stack(features), nan=-1)


@dataclass(kw_only=True)
class PooledBoosting(Model):
    windows: list[PositiveInt]
    codes: PositiveInt
    boosters: PositiveInt
    trees: PositiveInt
    learning_rate: PositiveFloat
    negatives_per_positive: PositiveFloat | None
    seed: int

    def fit(self, data: Task) -> "TrainedPooledBoosting":
        columns = []
        log_lifts = []
        for positive in data.labels.T:
            telling = np.argsort(-code_evidence(data, positive), kind="stable")[: self.codes]
            columns.append(telling)
            log_lifts.append(log_lift(data, positive)[telling])
        features = SharedFeatures(self.windows, columns, log_lifts, fleet_rates(data))

        rng = np.random.default_rng(self.seed)
        train = []
        validation = []
        for positive in data.labels.T:
            hard = hardness(data, positive)
            train.append(Sampler(data.train, positive, hard, self.negatives_per_positive))
            validation.append(Sampler(data.validation, positive, hard, self.negatives_per_positive))
        held = _draw(data, features, validation, rng)
        boosters = [
            self._boost(_draw(data, features, train, rng), held, rng) for _ in range(self.boosters)
        ]
        return TrainedPooledBoosting(features, boosters)

    def _boost(self, train: Examples, held: Examples, rng: np.random.Generator) -> BoostedTrees:
        from sklearn.ensemble import HistGradientBoostingClassifier

        booster = HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            max_iter=self.trees,
            max_leaf_nodes=8,
            max_features=0.5,
            l2_regularization=10.0,
            early_stopping=True,
            random_state=int(rng.integers(2**31)),
        )
        features, labels, weights = held
        booster.fit(*train, X_val=features, y_val=labels, sample_weight_val=weights)
        return BoostedTrees.of(booster)


@dataclass
class TrainedPooledBoosting(Trained):
    features: SharedFeatures
    boosters: list[BoostedTrees]

    def extra_inputs(self) -> list[str]:
        return CONTEXT + HISTORY

    def score(self, steps: Steps, rows: np.ndarray) -> np.ndarray:
        """(rows, components) log-odds."""
        scores = []
        for number in range(len(self.features.columns)):
            pieces = []
            for piece in chunks(rows, 100_000):
                features = self.features.of(steps, piece, number)
                pieces.append(np.mean([booster.raw(features) for booster in self.boosters], axis=0))
            scores.append(np.concatenate(pieces))
        return np.stack(scores, axis=1)


def _two_digits(days: np.ndarray) -> np.ndarray:
    return np.select([days < 100, days < 1000], [days.round(), days.round(-1)], days.round(-2))


def _draw(
    data: Task, features: SharedFeatures, samplers: list[Sampler], rng: np.random.Generator
) -> Examples:
    """A sample for each component, end to end. A positive step weighs 1."""
    inputs = []
    labels = []
    weights = []
    for number, sampler in enumerate(samplers):
        rows, weight = sampler.draw(rng)
        inputs.append(features.of(data.steps, rows, number))
        labels.append(data.labels[rows, number])
        weights.append(weight / weight.min())
    return np.vstack(inputs), np.concatenate(labels), np.concatenate(weights)
