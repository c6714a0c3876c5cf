"""How far a saved model can be trusted, as every page that it writes says first."""

from dataclasses import dataclass

import pandas as pd


@dataclass(kw_only=True)
class Card:
    verdict: list[str]  # the back-test, in sentences
    warnings: list[str]  # about the training data and the model
    refitted: bool  # whether it learnt from all the records after the back-test
    learnt_until: pd.Timestamp | None  # None where the data has no dates
    tested_from: pd.Timestamp | None  # the back-tested fit learnt only from before this
    has_report: bool

    def training(self) -> str:
        """What the model has learnt from, and what the back-test speaks of."""
        if not self.refitted:
            if self.learnt_until is None:
                return "It has learnt from the training data, and was tested on the rest."
            return f"It has learnt from the records before {self.learnt_until:%Y-%m-%d} only."
        if self.learnt_until is None or self.tested_from is None:
            return "It has learnt from all the data. The test is of an earlier fit, on a part."
        return (
            f"It has learnt from all the records, up to {self.learnt_until:%Y-%m-%d}. The "
            f"back-test is of an earlier fit, on those before {self.tested_from:%Y-%m-%d}."
        )
