"""`dataset.inputs`: which models read each unit's age and starting level."""

from dataclasses import replace

import numpy as np
import pytest

from aeroprog.studies.health_stage.fitted import Fitted
from aeroprog.studies.health_stage.models.blend import Blend
from aeroprog.studies.health_stage.models.class_frequencies import ClassFrequencies
from aeroprog.studies.health_stage.problem.features import FeatureSettings
from tests.studies.health_stage.test_study import DATASET, GRU, MODELS, fleet, study

TABLES = fleet(2, assets=5)
QUICK = {
    "gru": replace(GRU, trainer=replace(GRU.trainer, epochs=1)),
    "boosting": MODELS["boosting"],
    "frequencies": ClassFrequencies(),
}


def prepared(inputs, life_context):
    features = FeatureSettings(acd=False, life_context=life_context)
    dataset = replace(DATASET, inputs=inputs, features=features)
    return study().prepare(study().split(dataset.read(TABLES)))


@pytest.mark.parametrize(
    ("inputs", "life_context", "readers"),
    [
        (None, True, {"gru", "boosting"}),
        (None, False, {"boosting"}),
        ("paper", True, set()),
        ("all", False, {"gru", "boosting"}),
    ],
)
def test_the_models_that_are_said_to_read_the_age_are_those_that_do(inputs, life_context, readers):
    data = prepared(inputs, life_context)
    lives = data.split.validation
    older = replace(lives, rows=lives.rows.assign(age=lives.rows["age"] + 300))
    older_inputs = data.features.transform(older, data.split.records.cache)
    fits = {name: study().fit(model, data) for name, model in QUICK.items()}
    for name, fitted in fits.items():
        is_moved = not fitted.predict(older_inputs).equals(fitted.predict(data.validation))
        assert is_moved == (name in readers) == (study().inputs_of(fitted) is not None)
    blend = Blend([fitted.model for fitted in fits.values()], [1 / 3] * 3)
    assert (study().inputs_of(Fitted.of(blend, data)) is not None) == bool(readers)


def test_the_papers_inputs_hold_no_starting_level():
    train = prepared("paper", True).train
    np.testing.assert_array_equal(train.sequences(), train.trend.astype(np.float32))
    assert not train.start.any()
