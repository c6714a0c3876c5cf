from aeroprog.studies.health_stage.datasets.simulator import PAIRS
from tests.case import Case, rewrite, shuffle_tables

T = "2017-12-01"
FLEET = [
    "dataset.aircraft=10",
    "dataset.years=4",
    "dataset.flights=600",
    "dataset.cruise_minutes=1",
]


def change_future(folder):
    rewrite(
        folder, "flights", lambda t: t.assign(file=t.file.where(t.time < T, t.file[::-1].values))
    )
    rewrite(folder, "removals", lambda t: t[(t.time < T) | (t.index % 2 == 0)])


def forget_after(folder):
    for name in ("flights", "removals"):
        rewrite(folder, name, lambda t: t[t.time < "2017-12-02"])


def matched(answer, predictions):
    both = answer[answer.status == "ok"].merge(predictions, on=["asset", "side", "time"])
    return both[["p_6_x", "expected_life_x"]], both[["p_6_y", "expected_life_y"]]


CASE = Case(
    experiment="multiclass_gru_b737",
    fleet=[*FLEET, "dataset.test_share=0.45"],
    model=[
        "model.hidden_size=16",
        "model.window=8",
        "trainer.epochs=6",
        "trainer.learning_rate=0.02",
    ],
    ours=["model=life_mixture", "trainer.batch_size=64"],
    own=[
        "dataset=own_flights",
        "dataset.test_start=2017-03-01",
        "dataset.stale_days=90",
        "refit=false",
        *(f"+dataset.pairs.{pair}=[{pair}_left,{pair}_right]" for pair in PAIRS[:2]),
    ],
    smoke=[*FLEET, "trainer=smoke"],
    metric="test/last_stage_auc",
    chance=(0.35, 0.65),  # wide, as so small a fleet has about twenty test removals
    easy=[
        "dataset.signal=8",
        "dataset.aircraft=30",
        "dataset.flights=2500",
        "dataset.features.acd=false",
    ],
    skill=(0.68, 1.0),  # three removals in ten come with no warning
    change_future=change_future,
    past=lambda p: p.loc[p.time < T, ["asset", "side", "time", "p_0", "p_6", "expected_life"]],
    fixed_by_training=("features", {"acd": False}),
    paper_fails=("no_future",),  # its skill on noise needs a larger fleet: see test_study.py
    shuffle=shuffle_tables,
    as_of=T,
    forget_after=forget_after,
    matched=matched,
)
