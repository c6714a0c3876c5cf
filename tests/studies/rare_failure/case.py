from tests.case import Case, rewrite, shuffle_tables

T = "2012-09-01"
LONG_VALIDATION = "dataset.validation_start=2011-11-01"  # enough failures to need no extra fit
FLEET = [
    "dataset.aircraft=12",
    "dataset.years=2",
    "dataset.shares={4000KS:.03,4000HA:.03,438HC:.03}",
]


def change_future(folder):
    rewrite(folder, "messages", lambda t: t.assign(code=t.code.where(t.time < T, "NEW")))
    rewrite(folder, "removals", lambda t: t[(t.time < T) | (t.index % 5 == 0)])


def forget_after(folder):
    for name in ("messages", "removals", "legs"):
        rewrite(folder, name, lambda t: t[t.time < "2012-09-02"])


def matched(watch_list, predictions):
    # A leg that left late on the day has not logged all its messages by midnight.
    landed = watch_list[watch_list.time < f"{T} 19:00"].dropna(subset="risk")
    both = landed.merge(predictions, on=["asset", "time", "component"])
    return both.risk, both.score


CASE = Case(
    experiment="ae_cnn_bgru_a330",
    fleet=[*FLEET, LONG_VALIDATION],
    model=["trainer.epochs=3", "dataset.components=[4000KS,438HC]", "model.encoder_rows=2000"],
    ours=["model=precursor_net", "trainer.epochs=3", "dataset.components=[4000KS,438HC]"],
    own=["dataset=own_logs", "dataset.test_start=2012-06-01", LONG_VALIDATION],
    smoke=[*FLEET[:2], "trainer=smoke"],
    metric="test/auc",
    chance=(0.42, 0.58),
    easy=["dataset.signal=8"],
    skill=(0.75, 1.0),
    change_future=change_future,
    past=lambda p: p.loc[p.time < "2012-08-01", ["asset", "time", "component", "score", "alert"]],
    fixed_by_training=("max_codes", 5),
    paper_fails=("no_future",),
    shuffle=shuffle_tables,
    as_of=T,
    forget_after=forget_after,
    matched=matched,
)
