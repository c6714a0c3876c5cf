"""Which reasons for a removal mean scheduled work, and which a failure."""

import re
from collections.abc import Sequence
from typing import Literal

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables.cells import key
from aeroprog.tables.findings import Findings

Meaning = Literal["scheduled", "failure", "doubtful"]

_PLANNED = (
    r"sch|sche|schd|sched|schedul|scheduled?|sked|plan|planned|routine|prevent(at)?ive"
    r"|(hard|soft) ?time|tbo|(time|life) ?(expired|expiry|change|controlled|limit|limited)"
)
_FILLER = r"removal|removed|rem|rmvl?|replacement|replaced|change|maintenance|maint|mx|overhaul|due"
_PLAINLY_PLANNED = re.compile(rf"({_FILLER})*({_PLANNED})({_FILLER}|{_PLANNED})*")
_MENTIONS_PLANNED = re.compile(rf"\b({_PLANNED})\b")
_MENTIONS_FAILURE = re.compile(
    rf"\b((un|non|not|no) ?({_PLANNED})\b|(?<!\bno )(fail|fault|defect|inop|leak|crack|damage))"
)
# Common codes for scheduled work, which another operator may use for scrap or a pilot's report.
_DOUBTFUL_CODES = r"s|sc|sr|p|pl|pm|ht|tx"
# These usually take off a sound part, though a failed one is overhauled too.
_DOUBTFUL_WORDS = r"overhaul|[acd]check|robbery|robbed|cannibali\w+|convenience|modification"
_DOUBTFUL = re.compile(rf"{_DOUBTFUL_CODES}|({_FILLER})*({_DOUBTFUL_WORDS})({_FILLER})*")


def is_scheduled(
    reasons: pd.Series, scheduled: Sequence[str], failures: Sequence[str], findings: Findings
) -> pd.Series:
    """Which removals were planned. Any other reason, or none, is a failure.

    `scheduled` and `failures` are the user's lists, and overrule what a reason looks like. While
    `scheduled` holds "scheduled", it covers that word's plain spellings too, such as "Sched.".
    Reading stops at any other reason that may mean planned work.
    """
    counts = reasons.dropna().astype("str").value_counts().sort_index()
    counts = counts[counts.index != ""]
    meanings = pd.Series(
        [_meaning(reason, scheduled, failures) for reason in counts.index], counts.index, object
    )
    doubtful = counts[meanings == "doubtful"]
    if len(doubtful):
        settled = ",".join([*scheduled, *doubtful.index[:12]])
        raise UserError(
            f"These removal reasons may mean scheduled work: {_counted(doubtful)}. If they do, set "
            f"dataset.scheduled_reasons=[{settled}]. List any others in dataset.failure_reasons."
        )
    planned = counts[meanings == "scheduled"]
    failed = counts[meanings == "failure"]
    findings.notes.append(_account(planned, failed, blank=len(reasons) - int(counts.sum())))
    unexplained = [reason for reason in failed.index if not _is_plain_failure(reason, failures)]
    if scheduled and planned.empty and len(failed) > 1 and unexplained:
        findings.warnings.append(
            f"No reason reads as scheduled, so all count as failures. Put each of "
            f"{listing(unexplained, 5)} in dataset.scheduled_reasons or dataset.failure_reasons."
        )
    return reasons.astype("str").isin(planned.index)


def _meaning(reason: str, scheduled: Sequence[str], failures: Sequence[str]) -> Meaning:
    listed = {key(name) for name in scheduled}
    if key(reason) in map(key, failures):
        return "failure"
    if key(reason) in listed:
        return "scheduled"
    if not listed or _is_plain_failure(reason, failures):
        return "failure"
    if _PLAINLY_PLANNED.fullmatch(key(reason)):
        return "scheduled" if "scheduled" in listed else "doubtful"
    if _DOUBTFUL.fullmatch(key(reason)) or _MENTIONS_PLANNED.search(_words(reason)):
        return "doubtful"
    return "failure"


def _is_plain_failure(reason: str, failures: Sequence[str]) -> bool:
    return key(reason) in map(key, failures) or bool(_MENTIONS_FAILURE.search(_words(reason)))


def _words(reason: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", reason.casefold()))


def _account(planned: pd.Series, failed: pd.Series, blank: int) -> str:
    """The note that says which reasons count."""
    if planned.empty and failed.empty:
        return f"No removal has a reason, so all {blank:,} count as failures."
    if blank:
        failed = pd.concat([pd.Series({"no reason": blank}), failed])
    return (
        f"These reasons count as failures: {_counted(failed)}. "
        f"These count as scheduled (dataset.scheduled_reasons): {_counted(planned)}."
    )


def _counted(counts: pd.Series) -> str:
    commonest = counts.sort_values(ascending=False, kind="stable")
    return listing(f"{reason} ({count:,})" for reason, count in commonest.items()) or "none"
