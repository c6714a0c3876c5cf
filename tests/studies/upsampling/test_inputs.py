import numpy as np
import pandas as pd
import pytest

from aeroprog.studies.upsampling.results.metrics import channel_scores
from tests.studies.upsampling.test_methods import STUDY, model, prepared, rough_flight

QUICK = {
    "bilstm": [
        *("model.layers=1", "model.window=16", "model.per_channel=true"),
        *("trainer.learning_rate=0.05", "trainer.epochs=1", "trainer.max_batches=60"),
    ],
    "cross_channel": ["trainer.epochs=1", "trainer.max_batches=5"],
}


@pytest.mark.parametrize(
    ("name", "inputs", "helped"),
    [
        ("bilstm", None, False),
        ("bilstm", "all", True),
        ("cross_channel", None, True),
        ("cross_channel", "paper", False),
    ],
)
def test_a_channel_that_gives_the_answer_away_helps_only_where_it_is_an_input(name, inputs, helped):
    levers = np.random.default_rng(0).normal(size=(8, 400))
    flights = [pd.DataFrame({"thrust": 3 * lever, "lever": lever}) for lever in levers]
    data = prepared(flights, rate_hz=10, full_rate=["lever"], inputs=inputs)
    fitted = STUDY.fit(model(name, *QUICK[name]), data)
    r2 = channel_scores(STUDY.predict_test(fitted, data)).r2["thrust"]
    assert r2 > 0.7 if helped else r2 < 0.01
    assert STUDY.inputs_of(fitted) == ("the other channels" if helped else None)


@pytest.mark.parametrize(("name", "inputs"), [("bilstm", "all"), ("cross_channel", "paper")])
def test_either_choice_fills_what_linear_fills_on_mixed_rates_and_gaps(name, inputs):
    rng = np.random.default_rng(0)
    data = prepared([rough_flight(rng) for _ in range(7)], inputs=inputs)
    method = model(name, "trainer.epochs=1", "trainer.max_batches=2").fit(data)
    flight = next(iter(data.test.values()))
    sparse, _ = data.layout.thin(flight)
    fills = method.fill(sparse)
    for packet, filled in zip(sparse.packets, fills, strict=True):
        assert (np.isnan(filled) == np.isnan(packet.linear)).all()
    changed, _ = data.layout.thin(flight.assign(b=-flight.b))
    is_a_unchanged = np.array_equal(method.fill(changed)[0][:, 0], fills[0][:, 0], equal_nan=True)
    assert is_a_unchanged == (inputs == "paper")
