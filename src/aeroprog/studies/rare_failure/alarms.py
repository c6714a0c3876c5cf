"""From out-of-sample scores to each component's risk, its threshold, and whether it may alert."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aeroprog.evaluation.calibration import Calibration
from aeroprog.evaluation.intervals import MIN_UNITS, from_draws, resample
from aeroprog.evaluation.ranking import chance_ap_draws, ranking_draws
from aeroprog.evaluation.thresholds import NEVER, choose_threshold, threshold_curve
from aeroprog.settings import Threshold
from aeroprog.studies.rare_failure.fitted import OUT_OF_REACH, Alarm, Evidence
from aeroprog.studies.rare_failure.models.evidence import log_lift
from aeroprog.studies.rare_failure.problem.folds import count_events, pools, stretches
from aeroprog.studies.rare_failure.problem.preparation import Data
from aeroprog.studies.rare_failure.results.episodes import event_curve
from aeroprog.studies.rare_failure.results.predictions import component_table

JUDGED_ALONE = 10  # events; a component with fewer may rely on the skill of its pool
FEW_EVENTS = 5  # fewer show nothing. A pool weighs this much in each component's own odds
ALERT_ODDS = 2.0  # a chosen threshold has at least this many times the odds of the base rate

NO_EVIDENCE = "there were too few failures to test its forecasts on"
NO_SKILL = "its forecasts of later failures were no better than chance"
NO_SIGNAL = "no signal was found in the test period"


def set_alarms(data: Data, evidence: Evidence, rule: Threshold) -> list[Alarm]:
    """An alarm per component. Those with few events share a calibration and a threshold."""
    own = [_of_component(evidence, number) for number in range(len(data.components))]
    events = np.array([count_events(data, rows)[number] for number, (rows, _) in enumerate(own)])
    alarms = [_silent(data, number, score) for number, (_, score) in enumerate(own)]
    for pool in pools(events):
        scored = {number: own[number] for number in pool}
        skilled = _skilled(data, scored, events)
        for number in pool:
            if events[pool].sum() >= FEW_EVENTS:
                alarms[number].why_silent = NO_SKILL
        if skilled:
            _calibrate(data, skilled, events[list(skilled)].sum(), alarms)
            _set_threshold(data, skilled, rule, alarms)
    return alarms


def silenced(data: Data, evidence: Evidence, why: str) -> list[Alarm]:
    """Alarms that give the base rate, and never alert."""
    alarms = []
    for number in range(len(data.components)):
        _, score = _of_component(evidence, number)
        alarms.append(replace(_silent(data, number, score), why_silent=why))
    return alarms


def with_thresholds_from_test(
    data: Data, alarms: list[Alarm], risk: np.ndarray, rule: Threshold
) -> list[Alarm]:
    """The paper's protocol. `risk` is (test steps, components)."""
    changed = []
    for number, alarm in enumerate(alarms):
        table = component_table(data, data.test, number, risk[:, number])
        threshold = choose_threshold(event_curve(table), rule, len(table))
        changed.append(replace(alarm, threshold=threshold, why_silent=OUT_OF_REACH))
    return changed


def independent_units(data: Data, rows: np.ndarray) -> np.ndarray:
    """(rows,) the aircraft or, in a fleet too small to resample, stretches of each one's steps."""
    asset = data.steps.asset[rows]
    if not len(rows) or len(np.unique(asset)) >= MIN_UNITS:
        return asset
    return stretches(data, data.time, rows)


Scored = dict[int, tuple[np.ndarray, np.ndarray]]  # by component: step numbers, and their scores


def _of_component(evidence: Evidence, number: int) -> tuple[np.ndarray, np.ndarray]:
    score = evidence.scores[:, number]
    known = ~np.isnan(score)
    return evidence.rows[known], score[known]


def _silent(data: Data, number: int, score: np.ndarray) -> Alarm:
    label = data.labels[:, number]
    base_rate = float(label[data.train].mean())
    calibration = Calibration.flat(base_rate, score if len(score) else np.zeros(1))
    lift = np.exp(log_lift(data, label))
    return Alarm(calibration, NEVER, base_rate, lift, why_silent=NO_EVIDENCE)


def _pooled(data: Data, scored: Scored) -> tuple[np.ndarray, np.ndarray]:
    """The labels and scores of several components, end to end."""
    labels = [data.labels[rows, number] for number, (rows, _) in scored.items()]
    return np.concatenate(labels), np.concatenate([score for _, score in scored.values()])


def _skilled(data: Data, scored: Scored, events: np.ndarray) -> Scored:
    """Those of a pool's components whose forecasts beat chance, alone or with the pool's help."""
    few = [number for number in scored if events[number] < JUDGED_ALONE]
    pool_has_skill = bool(few) and _beats_chance(data, scored)
    skilled = {}
    for number, own in scored.items():
        if (pool_has_skill and number in few) or _beats_chance(data, {number: own}):
            skilled[number] = own
    return skilled if events[list(skilled)].any() else {}


def _beats_chance(data: Data, scored: Scored) -> bool:
    """The verdict's test: the mean AP is above a random order's in 97.5% of resamplings."""
    all_rows = np.concatenate([rows for rows, _ in scored.values()])
    unit, counts = resample(independent_units(data, all_rows))
    sizes = [len(rows) for rows, _ in scored.values()]
    units = np.split(unit, np.cumsum(sizes)[:-1])
    gains = []
    for (number, (rows, score)), own_unit in zip(scored.items(), units, strict=True):
        label = data.labels[rows, number]
        if label.any():
            ap, _ = ranking_draws(label, score, own_unit, counts)
            gains.append(ap - chance_ap_draws(label, own_unit, counts))
    return bool(gains) and from_draws(pd.DataFrame(gains).mean().to_numpy()).low > 0


def _calibrate(data: Data, scored: Scored, events: int, alarms: list[Alarm]) -> None:
    label, score = _pooled(data, scored)
    steps_per_event = label.sum() / events
    calibration = Calibration.fit(label, score, steps_per_event)
    few_steps = FEW_EVENTS * steps_per_event
    for number, (rows, own_score) in scored.items():
        seen = data.labels[rows, number].sum()
        expected = calibration(own_score).sum()
        alarms[number].calibration = calibration
        if len(scored) > 1:
            alarms[number].odds_ratio = float((seen + few_steps) / (expected + few_steps))


def _with_margin(threshold: float, risk: np.ndarray) -> float:
    """Halfway to the next lower risk: another fit gives the same case a slightly different one."""
    lower = risk[risk < threshold]
    if threshold == NEVER or not len(lower):
        return threshold
    return float(threshold + lower.max()) / 2


def _set_threshold(data: Data, scored: Scored, rule: Threshold, alarms: list[Alarm]) -> None:
    at_risk = {n: (rows, alarms[n].risk(score)) for n, (rows, score) in scored.items()}
    label, risk = _pooled(data, at_risk)
    if rule.name in ("best_f1", "fixed"):  # these count no episodes, which is much quicker
        curve = threshold_curve(label, risk)
    else:
        tables = [component_table(data, rows, n, own) for n, (rows, own) in at_risk.items()]
        curve = event_curve(pd.concat(tables))
    threshold = choose_threshold(curve, rule, len(label))
    odds = 1.0
    if rule.name != "fixed":
        odds = ALERT_ODDS
        threshold = _with_margin(threshold, risk)
    for number in scored:
        alarm = alarms[number]
        lowest = odds * alarm.base_rate / (1 + (odds - 1) * alarm.base_rate)
        alarm.threshold = max(threshold, lowest)
        alarm.why_silent = OUT_OF_REACH
