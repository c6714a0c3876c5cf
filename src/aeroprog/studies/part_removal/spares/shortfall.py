"""What to buy: the plan's stock beside the units owned, from the optional parts table."""

import numpy as np
import pandas as pd

from aeroprog.studies.part_removal.problem.fleet import Fleet
from aeroprog.studies.part_removal.spares.stock import Store, part_details


def with_shortfall(plan: pd.DataFrame, fleet: Fleet) -> pd.DataFrame:
    """Add the parts table's details, `shortfall` and `cost` to a plan for one horizon.

    Any member of a group can stand in for another, even one that was never installed. The group's
    shortfall is put on its busiest member. It is unknown where no member has an `on_hand`.
    """
    details = part_details(fleet)
    part_numbers = pd.Index(plan["part_number"]).union(details.index)
    rows = details.reindex(part_numbers).join(plan.set_index("part_number")[["stock", "expected"]])
    store = Store.of(fleet, part_numbers)
    pools = rows.fillna({"expected": -1}).groupby(store.pool)

    lacking = pools["stock"].transform("sum") - pools["on_hand"].transform("sum", min_count=1)
    is_busiest = pools["expected"].rank(method="first", ascending=False) == 1
    shortfall = lacking.astype(float).clip(lower=0) * is_busiest
    price = rows["price"].fillna(pools["price"].transform("mean"))
    added = rows[["group", "on_hand", "price"]].assign(
        group=rows["group"].astype("str").fillna(""),
        turnaround_days=store.turnaround_days,
        shortfall=shortfall,
        cost=np.where(shortfall == 0, 0.0, shortfall * price),
    )
    return plan.join(added.astype({"on_hand": "Int64", "shortfall": "Int64"}), on="part_number")
