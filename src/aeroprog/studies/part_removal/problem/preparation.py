"""Refuse a split that cannot train or test. Each model fits its own features."""

from aeroprog.errors import UserError
from aeroprog.studies.part_removal.problem.splits import Split


def prepare(split: Split) -> Split:
    if not (split.train.lives["cause"] != "").any():
        raise UserError(
            "The training data holds no removal after its first day, so there is nothing to "
            "learn from. Check the removal dates and reasons, or add more records."
        )
    for name, parts in {"validation": split.validation.parts, "test": split.test}.items():
        if parts[f"label_{split.task.headline}"].isna().all():
            raise UserError(
                f"No part with a known outcome is left for {name}. Use more records; "
                "`aeroprog check` counts them."
            )
    return split
