"""Store tiny models, their inputs and answers, and a store of runs, as this commit writes them.

Run it once for each released format: python scripts/pin_release.py tests/stored/format_N
The tests then hold every later release to these answers.
"""

import contextlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

import aeroprog
from aeroprog.config.composer import Composer
from aeroprog.runs.build import build_dataset

SHORT = "trainer.epochs=4 trainer.max_batches=20"
TINY_GRU = f"{SHORT} model.hidden=4 model.window=6"
TINY_ENCODER = "model.encoder_sizes=[6,3] model.encoder_rows=2000"
TINY_STAGE_GRU = f"{SHORT} model.hidden_size=6 model.window=8"
TINY_LSTM = f"{SHORT} model.units=4 model.layers=2 model.window=32"
FEW_ROWS = "model.latent_dim=3 model.max_rows=300"


@dataclass
class Study:
    experiment: str
    fleet: str  # overrides for a small simulated fleet; empty for `write_series`
    own: str  # overrides that read it from a folder
    table: str | None  # of the answer; None is the main one
    days: list[str | None]  # to answer for
    models: dict[str, str]  # overrides by name, each trained on the folder
    simulated: dict[str, str] = field(default_factory=dict)  # each trained on the simulator


STUDIES = {
    "rare_failure": Study(
        "ae_cnn_bgru_a330",
        "dataset.aircraft=6 dataset.years=1.5 dataset.legs_per_day=1 dataset.signal=4 "
        "dataset.shares={4000KS:.08,4000HA:.08,438HC:.08}",
        "dataset=own_logs dataset.max_codes=30",
        None,
        ["2011-11-15", "2012-01-20", "2012-04-10", None],
        {
            "message_count": "model=message_count",
            "message_boosting": "model=message_boosting model.trees=8",
            "precursor_net": f"model=precursor_net {SHORT} model.hidden=[4] model.bins=3",
            "gru": f"model=gru {TINY_GRU}",
            "bgru_multiclass": f"model=bgru {TINY_GRU} merge_mode=mul model.multiclass=true",
            "ae_detector": f"model=ae_detector {SHORT} {TINY_ENCODER}",
            "ae_bgru_gated": f"model=ae_bgru {TINY_GRU} {TINY_ENCODER} model.gate=0.9",
            "ae_cnn_bgru": f"{TINY_GRU} {TINY_ENCODER} model.filters=4",
            "ae_cnn_bgru_dilated": f"{TINY_GRU} {TINY_ENCODER} model.filters=4 model.dilation=2 "
            "model.kernel=2 model.pool=4 merge_mode=backward",
        },
        {"simulated": "model=message_count dataset.max_codes=30"},
    ),
    "health_stage": Study(
        "multiclass_gru_b737",
        "dataset.aircraft=8 dataset.years=4 dataset.flights=400 dataset.cruise_minutes=1 "
        "dataset.signal=4",
        "dataset=own_flights dataset.stale_days=400 "
        "dataset.pairs={pressure:[pressure_left,pressure_right],flow:[flow_left,flow_right]}",
        "history",
        [None],
        {
            "class_frequencies": "model=class_frequencies",
            "stage_boosting": "model=stage_boosting model.trees=8",
            "life_mixture": f"model=life_mixture {SHORT} model.hidden_size=4 model.members=2",
            "multiclass_gru": TINY_STAGE_GRU,
            "binary_gru": f"model=binary_gru {TINY_STAGE_GRU} dataset.features.life_context=false",
        },
        {"simulated": "model=stage_boosting model.trees=8 dataset.stale_days=400"},
    ),
    "health_series": Study(
        "multiclass_gru_cmapss",
        "",
        "dataset=own_series",
        "history",
        [None],
        {
            "stage_boosting": "model=stage_boosting model.trees=8",
            "multiclass_gru": TINY_STAGE_GRU,
        },
    ),
    "part_removal": Study(
        "deephit_mro",
        "dataset.aircraft=50 dataset.part_numbers=3 dataset.signal=2",
        "dataset=own_parts",
        None,
        ["2022-04-16", None],
        {
            "weibull": "model=weibull",
            "boosted_hazards": "model=boosted_hazards",
            "deephit": f"{SHORT} model.width=6 model.bins=10",
            "deephit_free_bins": f"{SHORT} model.width=6 model.bins=10 model.knots=null",
            "raw_forest": "model=raw_forest model.trees=3 model.per_part_number=true",
            "latent_forest": f"model=latent_forest {SHORT} {FEW_ROWS} model.trees=3",
            "latent_tree": f"model=latent_tree {SHORT} {FEW_ROWS}",
            "latent_knn": f"model=latent_knn {SHORT} {FEW_ROWS}",
        },
        {"simulated": "model=boosted_hazards"},
    ),
    "upsampling": Study(
        "bilstm_sorties",
        "dataset.sorties=14 dataset.seconds=20",
        "dataset=own_signals dataset.channels=[velocity_z,acceleration_z]",
        None,
        [None],
        {
            "forward_fill": "model=forward_fill",
            "cubic": "model=cubic",
            "knn": "model=knn",
            "lstm_per_channel": f"model=lstm {TINY_LSTM} model.per_channel=true",
            "bilstm": TINY_LSTM,
            "cross_channel": f"model=cross_channel {SHORT} model.units=6 "
            "dataset.full_rate=[acceleration_x]",
            "auto": f"model=auto model.candidates=[linear,cubic,cross_channel] {SHORT}",
        },
        {"simulated": "model=linear dataset.channels=[velocity_z]"},
    ),
}


def places(output_dir: Path) -> list[str]:
    """Overrides that keep this machine's folders out of what is stored."""
    return [f"output_dir={output_dir}", f"data_dir={output_dir.parent / 'data'}"]


def write_series(folder: Path) -> None:
    """Engines whose two indicators drift as they wear, counted in cycles."""
    rng = np.random.default_rng(0)
    lives = rng.integers(150, 250, 12)
    tables = []
    for number, life in enumerate(lives):
        wear = np.linspace(0, 1, life) ** 2
        table = pd.DataFrame({"asset": f"E{number:02}", "time": np.arange(life) + 1})
        table["heat"] = 600 + 20 * wear + rng.normal(0, 2, life)
        table["flow"] = 40 - 3 * wear + rng.normal(0, 1, life)
        tables.append(table.round(2))
    series = pd.concat(tables)
    removals = series.groupby("asset").time.max().reset_index().assign(component="engine")
    folder.mkdir()
    series.to_csv(folder / "series.csv", index=False)
    removals.to_csv(folder / "removals.csv", index=False)


def write_fleet(study: Study, folder: Path) -> None:
    if not study.fleet:
        write_series(folder)
        return
    overrides = [f"+experiment={study.experiment}", *places(folder.parent / "outputs")]
    build_dataset(Composer().job([*overrides, *study.fleet.split()])).write(folder)


def shrink(name: str, folder: Path) -> None:
    """Leave of the training files what is enough to ask for an answer."""
    if name == "upsampling":
        for number, path in enumerate(sorted(folder.glob("*.csv"))):
            if number < 2:
                pd.read_csv(path).iloc[:400:4].round(4).to_csv(path, index=False)
            else:
                path.unlink()
    if name == "health_series":
        series = pd.read_csv(folder / "series.csv")
        series[(series.asset < "E02") & (series.time < 140)].to_csv(
            folder / "series.csv", index=False
        )
        (folder / "removals.csv").write_text("asset,time,component\n")
    if name == "part_removal":
        assets = pd.read_csv(folder / "utilisation.csv").asset.unique()[:5]
        for path in folder.glob("*.csv"):
            table = pd.read_csv(path, dtype=str)
            table[table.asset.isin(assets)].to_csv(path, index=False)
    if name == "health_stage":
        flights = pd.read_csv(folder / "flights.csv")
        kept = flights[flights.asset.isin(flights.asset.unique()[:2])].groupby("asset").tail(5)
        kept.to_csv(folder / "flights.csv", index=False)
        for file in set(flights.file) - set(kept.file):
            (folder / file).unlink()


def pin_models(name: str, study: Study, scratch: Path) -> Path:
    """A folder with `input`, `asked.json`, and under `models` each model with its answer."""
    folder = scratch / name
    write_fleet(study, scratch / f"{name}_fleet")
    shutil.copytree(scratch / f"{name}_fleet", folder / "input")
    shrink(name, folder / "input")
    own = f"{study.own} dataset.path={scratch / f'{name}_fleet'}"
    lines = {model: f"{own} {line}" for model, line in study.models.items()}
    lines |= {model: f"{study.fleet} {line}" for model, line in study.simulated.items()}
    for model_name, line in lines.items():
        overrides = [*line.split(), "report=false", *places(scratch / "outputs")]
        outcome = aeroprog.run(study.experiment, overrides)
        saved = shutil.copytree(outcome.folder / "model", folder / "models" / model_name)
        (saved / "requirements.txt").unlink()
        model = aeroprog.load(saved)
        answers = [model.predict(folder / "input", day, study.table) for day in study.days]
        answer = pd.concat(answers, keys=range(len(answers)), names=["asked", None])
        answer.reset_index("asked").to_parquet(folder / "models" / f"{model_name}.parquet")
        print(name, model_name, answer.shape, flush=True)
    model.write(folder / "input", folder / "answer")
    asked = {"days": study.days, "table": study.table}
    (folder / "asked.json").write_text(json.dumps(asked))
    return folder


def pin_store(scratch: Path) -> Path:
    """An output_dir with a run of each study, and a sweep."""
    folder = scratch / "store"
    command = [sys.executable, "-m", "aeroprog", "run", *places(folder), "report=false"]
    lines = {
        "rare_failure": "-m model=message_count dataset.max_codes=30 seed=0,1",
        "health_stage": "model=stage_boosting model.trees=3",
        "part_removal": "model=weibull dataset.aircraft=6",
        "upsampling": "model=cubic dataset.channels=[velocity_z]",
    }
    for name, line in lines.items():
        study = STUDIES[name]
        overrides = f"+experiment={study.experiment} {study.fleet} {line}"
        subprocess.run([*command, *overrides.split()], check=True)
    study = STUDIES["rare_failure"]
    overrides = f"{study.fleet} {study.models['ae_cnn_bgru']} dataset.max_codes=30"
    subprocess.run([*command, *overrides.split()], check=True)
    shutil.rmtree(folder / "cache", ignore_errors=True)
    return folder


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        scratch = Path(temporary)
        folders = [pin_models(name, study, scratch) for name, study in STUDIES.items()]
        for folder in [*folders, pin_store(scratch)]:
            with tarfile.open(out / f"{folder.name}.tar.xz", "w:xz") as archive:
                archive.add(folder, ".")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
