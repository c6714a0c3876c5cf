from tests.case import Case, rewrite, shuffle_tables

FLEET = ["dataset.sorties=14", "dataset.seconds=20"]
LAST = "sortie_14"  # of the two test flights


def change_future(folder):
    rewrite(folder, LAST, lambda t: t.assign(velocity_x=t.acceleration_z, acceleration_y="1e6"))


def record_slowly(folder):
    for path in folder.glob("*.csv"):
        rewrite(folder, path.stem, lambda table: table.iloc[::4])


def matched(filled, predictions):
    estimates = filled.melt(["flight", "time"], predictions.channel.unique(), "channel")
    both = predictions.round({"time": 6}).merge(estimates.round({"time": 6}))
    assert len(both) == len(predictions)
    return both.value, both.estimate


CASE = Case(
    experiment="bilstm_sorties",
    fleet=FLEET,
    model=[
        *("model.units=12", "model.layers=1", "model.window=32"),
        *("trainer.epochs=2", "trainer.max_batches=5", "trainer.learning_rate=0.03"),
    ],
    ours=["model=cross_channel", "model.units=16", "trainer.epochs=2", "trainer.max_batches=20"],
    own=["dataset=own_signals", "refit=false"],
    smoke=[*FLEET, "trainer=smoke"],
    metric="test/r2",
    chance=(-1.0, 0.01),
    easy=["dataset.signal=1"],
    skill=(0.7, 1.0),
    change_future=change_future,
    past=lambda p: p[p.flight != LAST],
    fixed_by_training=("factor", 2),
    paper_fails=("no_skill_on_noise",),
    shuffle=shuffle_tables,
    as_of=None,
    forget_after=None,
    as_new=record_slowly,
    matched=matched,
)
