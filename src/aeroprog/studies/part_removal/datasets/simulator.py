"""A fleet whose serialised parts cycle between aircraft and the repair shop.

Published: 500 aircraft, 80 part numbers with a long tail, 2014 to 2024, about 35,000 rows of which
51% are removals, and the two missing-value rates. Every other figure here is assumed.
"""

import heapq
from collections import deque
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.problem.fleet import DAY, YEAR_DAYS

START = pd.Timestamp("2014-01-01")
END = pd.Timestamp("2024-06-01")
POSITIONS_PER_AIRCRAFT = 34.4
MISSING_SERIAL_AGE = 0.5784
MISSING_CONDITION = 0.0463
REMOVALS_PER_POSITION_YEAR = 0.088

# Hours a day, and hours a cycle.
TYPES = {"A320": (9.0, 1.8), "B737": (8.5, 1.6), "A330": (12.0, 5.5), "B777": (13.0, 7.0)}
TYPE_SHARES = [0.4, 0.3, 0.18, 0.12]
LOG_HAZARD_OF_CONDITION = {"new": -0.25, "overhauled": 0.0, "repaired": 0.25}
LOG_HAZARD_PER_REPAIR = 0.12
SHOP_DAYS = 60
SCRAP_SHARE = 0.15  # of removed units
HARD_TIME_SHARE = 0.2  # of part numbers
LIMIT_WINDOW = 0.08  # of a hard-time limit, within which the part comes off
MONTHS = pd.date_range("2000-01-01", END + pd.DateOffset(months=13), freq="MS")
MONTH_DAYS = np.asarray((MONTHS - START) / DAY)
END_DAY = (END - START) / DAY


@dataclass
class _Serial:
    name: str
    made: float  # days from START
    frailty: float  # hidden, and it stays with the serial through every repair
    age_is_recorded: bool
    condition: str = "new"
    repairs: int = 0


def simulate(
    aircraft: int, part_numbers: int, signal: float, seed: int
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The tables of the own-files layout, and the hidden truth of each installation.

    `signal` scales every difference in hazard within a part number. At 0 the hazard is constant
    and all aircraft fly alike, so nothing tells two parts of one number apart.
    """
    rng = np.random.default_rng(seed)
    assets, flown = _aircraft(aircraft, signal, rng)
    truth = _part_numbers(part_numbers, aircraft, signal, rng)
    rows = pd.DataFrame(
        [
            row
            for part in truth.to_dict("records")
            for row in _history(part, assets, flown, signal, rng)
        ]
    )
    rows = rows[rows["removed"] > 0].reset_index(drop=True)
    host = assets.iloc[rows["asset"]].reset_index(drop=True)
    in_service = rows["removed"] > END_DAY
    installations = rows.assign(
        asset=host["asset"],
        installed=_dates(rows["installed"]),
        removed=_dates(rows["removed"].mask(in_service)),
        reason=rows["reason"].mask(in_service),
        hours=rows["hours"].round(1),
        cycles=(rows["hours"] / host["hours_per_cycle"]).round(),
        asset_type=host["asset_type"],
        asset_age=((rows["installed"] - host["delivered"]) / YEAR_DAYS).round(2),
        serial_age=rows["serial_age"].round(2),
        condition=rows["condition"].mask(rng.random(len(rows)) < MISSING_CONDITION),
    )
    hidden = installations[["part_number", "serial", "installed", "hazard_factor"]].merge(truth)
    tables = {
        "installations": installations.drop(columns="hazard_factor"),
        "utilisation": _utilisation(assets, flown),
    }
    return tables, hidden


def _aircraft(
    count: int, signal: float, rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """The aircraft, and their cumulative hours at the start of each month: [aircraft, months]."""
    kind = rng.choice(len(TYPES), count, p=TYPE_SHARES)
    daily, hours_per_cycle = np.array(list(TYPES.values()))[kind].T
    summer = -0.12 * np.cos(2 * np.pi * np.asarray(MONTHS.month[:-1] - 1) / 12)
    spread = np.log(daily / 10)[:, None] + rng.normal(0, 0.12, (count, 1))
    spread = spread + summer + rng.normal(0, 0.08, (count, len(summer)))
    monthly = 10 * np.exp(signal * spread) * np.diff(MONTH_DAYS)
    assets = pd.DataFrame(
        {
            "asset": [f"AC{number:04d}" for number in range(count)],
            "asset_type": np.array(list(TYPES))[kind],
            "hours_per_cycle": hours_per_cycle,
            "delivered": np.floor(rng.uniform(MONTH_DAYS[0], 0, count)),
            # Short sectors and harsh routes wear parts faster for each hour flown.
            "harshness": rng.normal(0, 0.2, count) - 0.3 * np.log(hours_per_cycle / 2.5),
        }
    )
    return assets, np.pad(monthly.cumsum(1), ((0, 0), (1, 0)))


def _part_numbers(
    count: int, aircraft: int, signal: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Each one's positions in the fleet, Weibull life in hours, and hard-time limit."""
    share = np.sort(rng.lognormal(0, 1.2, count))[::-1]
    share /= share.sum()
    yearly = rng.lognormal(0, 0.6, count)
    yearly *= REMOVALS_PER_POSITION_YEAR / (yearly @ share)
    scale = 10 * YEAR_DAYS / yearly
    limited = rng.random(count) < HARD_TIME_SHARE * signal
    positions = np.ceil(share * POSITIONS_PER_AIRCRAFT * aircraft - 0.5).clip(1)
    return pd.DataFrame(
        {
            "part_number": [f"PN{number:03d}" for number in range(count)],
            "positions": positions.astype(int),
            "shape": np.exp(signal * rng.uniform(np.log(0.7), np.log(3), count)),
            "scale_hours": scale * np.where(limited, 1.4, 1),
            "limit_hours": np.where(limited, 1.2 * scale, np.inf),
        }
    )


def _history(
    part: dict, assets: pd.DataFrame, flown: np.ndarray, signal: float, rng: np.random.Generator
) -> list[dict]:
    """Every installation of one part number since the aircraft were delivered, in date order."""
    delivered = assets["delivered"].to_numpy()
    harshness = assets["harshness"].to_numpy()
    hosts = np.resize(rng.permutation(len(assets)), part["positions"])
    # A heap of empty positions: the day, the aircraft, and the row that left it (-1 if none).
    vacancies = sorted((delivered[host], host, -1) for host in hosts)
    shop: deque[tuple[float, _Serial]] = deque()  # units in repair, with the day of return
    rows: list[dict] = []
    fitted: list[_Serial] = []
    while vacancies:
        day, host, previous = heapq.heappop(vacancies)
        if previous >= 0 and rng.random() > SCRAP_SHARE:
            shop.append((day + SHOP_DAYS, _repair(fitted[previous], rows[previous]["reason"])))
        if previous >= 0 and shop and shop[0][0] <= day:
            serial = shop.popleft()[1]
        else:
            name = f"{part['part_number'][2:]}-{len(rows):05d}"
            serial = _Serial(name, day, rng.normal(0, 0.35), rng.random() > MISSING_SERIAL_AGE)
        wear = LOG_HAZARD_OF_CONDITION[serial.condition] + LOG_HAZARD_PER_REPAIR * serial.repairs
        hazard = np.exp(signal * (harshness[host] + serial.frailty + wear))
        failure = part["scale_hours"] * (rng.exponential() / hazard) ** (1 / part["shape"])
        # A hard-time part comes off at the last convenient check before its limit.
        life = min(failure, part["limit_hours"] * (1 - LIMIT_WINDOW * rng.random()))
        before = np.interp(day, MONTH_DAYS, flown[host])
        removed = max(np.ceil(np.interp(before + life, flown[host], MONTH_DAYS)), day + 1)
        if removed <= END_DAY:
            heapq.heappush(vacancies, (removed, host, len(rows)))
        fitted.append(serial)
        rows.append(
            {
                "part_number": part["part_number"],
                "serial": serial.name,
                "asset": host,
                "installed": day,
                "removed": removed,
                "reason": "unscheduled" if life == failure else "scheduled",
                "hours": np.interp(min(removed, END_DAY), MONTH_DAYS, flown[host]) - before,
                "serial_age": (day - serial.made) / YEAR_DAYS if serial.age_is_recorded else np.nan,
                "condition": serial.condition,
                "hazard_factor": hazard,
            }
        )
    return rows


def _repair(serial: _Serial, reason: str) -> _Serial:
    """Each repair leaves some damage behind, and an overhaul clears it."""
    overhauled = reason == "scheduled" or serial.repairs >= 3
    serial.condition = "overhauled" if overhauled else "repaired"
    serial.repairs = 0 if overhauled else serial.repairs + 1
    return serial


def _utilisation(assets: pd.DataFrame, flown: np.ndarray) -> pd.DataFrame:
    """Monthly hours and cycles. Months past the end of the records are the plan."""
    recorded = MONTHS[:-1] >= START
    hours = np.diff(flown)[:, recorded]
    return pd.DataFrame(
        {
            "asset": assets["asset"].repeat(recorded.sum()).to_numpy(),
            "month": np.tile(MONTHS[:-1][recorded], len(assets)),
            "hours": hours.ravel().round(1),
            "cycles": (hours / assets[["hours_per_cycle"]].to_numpy()).ravel().round(),
        }
    )


def _dates(days: pd.Series) -> pd.Series:
    return START + pd.to_timedelta(days, unit="D")
