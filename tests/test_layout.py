"""The same job has the same name and place in every study."""

from importlib import import_module

import pytest

from tests.case import STUDIES

NAMES = {
    "splits": ["Split", "split"],
    "audit": ["audit"],
    "preparation": ["prepare"],
    "fitted": ["Model", "Trained", "Fitted"],
    "predictions": ["table"],
    "metrics": ["metrics", "score_draws"],
    "report": ["sections"],
}
FILES = ["study", "datasets", "simulator", "features", "baselines", "networks", "models"]
FILES += ["figures", "forecast"]


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_has_the_common_files_and_names(study):
    for file in [*NAMES, *FILES]:
        module = import_module(f"aeroprog.studies.{study}.{file}")
        for name in NAMES.get(file, ()):
            assert getattr(module, name).__module__ == module.__name__
