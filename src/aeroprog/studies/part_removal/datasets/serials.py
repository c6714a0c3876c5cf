"""Which rows that look alike are one installation, and which serials name no single part."""

import re

import pandas as pd

from aeroprog.tables.cells import key

# What exports write for a part that has no serial, without case or punctuation.
NO_SERIAL = {"", "na", "ns", "nsn", "nil", "none", "null", "tbd", "unk", "unknown", "noserial"}
SHARED_PLACES = 5  # a missed removal or two can put a real serial in fewer places at once
_POSITION = re.compile(r".*position.*|(posn?|slot|side|station|fin)(cd|code|id|no|nr|number)?")
_PART = ["part_number", "serial"]
_INSTALLATION = [*_PART, "asset", "installed", "removed"]


def unserialised(rows: pd.DataFrame) -> pd.Series:
    """The rows whose serial is blank, a placeholder, or a batch that many parts share."""
    serials = rows["serial"].fillna("")
    placeholders = [serial for serial in serials.unique() if key(serial) in NO_SERIAL]
    in_service = rows["removed"].isna() & ~repeats(rows)
    places = in_service.groupby([rows["part_number"], serials]).transform("sum")
    # NA is also a real serial, and then belongs to one part.
    is_na = serials == "NA"
    if rows.loc[is_na, "part_number"].nunique() == 1 and in_service[is_na].sum() <= 1:
        placeholders.remove("NA")
    return serials.isin(placeholders) | (places >= SHARED_PLACES)


def repeats(rows: pd.DataFrame) -> pd.Series:
    """The rows with an earlier row's part, aircraft, position and dates.

    Where exports overlap, the older one also lists parts in service whose removal the newer has.
    """
    positions = [name for name in rows.columns if _POSITION.fullmatch(key(name))]
    fitting = [rows[name] for name in [*_PART, "asset", "installed", *positions]]
    # A part that came off on the day of its fitting may have gone straight back on.
    ended = rows["removed"].dt.normalize() > rows["installed"].dt.normalize()
    outdated = rows["removed"].isna() & ended.groupby(fitting, dropna=False).transform("any")
    return outdated | rows.duplicated([*_INSTALLATION, *positions])


def numbered(rows: pd.DataFrame, anonymous: pd.Series) -> pd.Series:
    """Serials in which each `anonymous` row is a part of its own, and inherits no history."""
    chosen = rows[anonymous].fillna({"serial": "no serial"})
    # Numbers follow the dates, so that neither the file's order nor later rows change them.
    chosen = chosen.sort_values(
        ["installed", "asset", "removed", *rows.columns.drop(_INSTALLATION)]
    )
    groups = chosen.groupby(_PART)["serial"]
    order = groups.cumcount() + 1
    names = chosen["serial"].where(order == 1, chosen["serial"] + " #" + order.astype("str"))
    return rows["serial"].mask(anonymous, names)
