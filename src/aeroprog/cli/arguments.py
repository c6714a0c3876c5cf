"""The commands' arguments. A command imports what it needs only once they are good."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from aeroprog.errors import explain

_RUN_HELP = """\
examples:
  aeroprog run +experiment=ae_cnn_bgru_a330 merge_mode=sum seed=1
  aeroprog run +experiment=ae_cnn_bgru_a330 dataset=own_logs dataset.path=DIR
  aeroprog run -m +experiment=ae_cnn_bgru_a330 model=gru,ae_bgru seed=0,1,2
  aeroprog run +sweep=merge_mode

`aeroprog list` shows the experiments, sweeps and options, and --cfg a job's settings."""

_SUMMARIES = {
    "run": "train and test a model, or run a sweep",
    "check": "audit a job's data, and train nothing",
    "template": "write example tables and a config to start from",
    "predict": "apply a trained model to a folder of tables",
    "rerun": "repeat a run from its own record",
    "reproduce": "give each published claim a verdict",
    "list": "show the experiments, sweeps and options",
    "ui": "open the runs in the MLflow UI",
}
_TAKE_OUTPUT_DIR = ("run", "check", "predict", "rerun", "reproduce", "ui")
_GC_THRESHOLD = 100_000  # sweeping the libraries' millions of objects costs a command seconds


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    top, parsers = _parsers()
    if not words or words[0] not in parsers:
        top.parse_args(words)  # prints the help, the version or the error, and exits
    command, *words = words
    if command in ("predict", "rerun", "reproduce", "ui"):  # in run and check it is an override
        words = [f"--output-dir{w[10:]}" if w.startswith("output_dir=") else w for w in words]
    arguments = parsers[command].parse_intermixed_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal lacks is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["MLFLOW_LOGGING_LEVEL"] = "WARNING" if os.environ.get("AEROPROG_DEBUG") else "ERROR"
    # As exceptions, these mark the open runs KILLED on their way out.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    gc.set_threshold(_GC_THRESHOLD)
    try:
        from aeroprog.cli.commands import COMMANDS

        COMMANDS[command](arguments)
    except Exception as error:
        if os.environ.get("AEROPROG_DEBUG"):
            raise
        sys.exit(f"error: {explain(error)}")
    finally:
        gc.freeze()  # or the exit would sweep them all once more


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = argparse.ArgumentParser(
        prog="aeroprog", description="Four studies of aircraft predictive maintenance."
    )
    group = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: group.add_parser(
            name, help=summary, description=summary, formatter_class=argparse.RawTextHelpFormatter
        )
        for name, summary in _SUMMARIES.items()
    }
    for parser in (top, parsers["run"]):
        parser.add_argument(
            "--version", action="version", version=f"aeroprog {version('aeroprog')}"
        )
    _add_run_arguments(parsers["run"])
    _add_predict_arguments(parsers["predict"])
    parsers["template"].add_argument("study", metavar="STUDY")
    parsers["template"].add_argument("folder", metavar="DIR")
    parsers["rerun"].add_argument("run_id", metavar="RUN_ID")
    parsers["reproduce"].add_argument("study", nargs="?", metavar="STUDY[,STUDY]")
    parsers["reproduce"].add_argument(
        "--full", action="store_true", help="the papers' full schedules, more seeds and more tests"
    )
    parsers["reproduce"].add_argument(
        "--seeds", type=int, metavar="N", help="at most so many seeds, for a quick try"
    )
    parsers["ui"].add_argument("--port", type=int, default=5000)
    for name in ("run", "check", "rerun", "reproduce", "list"):
        parsers[name].add_argument(
            "-cd", "--config-dir", metavar="DIR", help="a folder of your own YAML groups"
        )
    for name in _TAKE_OUTPUT_DIR:
        default = None if name in ("run", "check") else "outputs"
        parsers[name].add_argument(
            "--output-dir", default=default, metavar="DIR", help="holds the runs; or output_dir=DIR"
        )
    for name in ("run", "check", "predict", "rerun", "reproduce"):
        parsers[name].add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE")
    return top, parsers


def _add_run_arguments(run: argparse.ArgumentParser) -> None:
    run.epilog = _RUN_HELP
    run.add_argument(
        "-m", "--multirun", action="store_true", help="run every combination of values"
    )
    run.add_argument(
        "-c", "--cfg", nargs="?", const="job", choices=["job"], help="print the settings only"
    )
    run.add_argument(
        "--resolve", action="store_true", help="as --cfg, whose settings are always resolved"
    )


def _add_predict_arguments(predict: argparse.ArgumentParser) -> None:
    predict.add_argument(
        "model", metavar="MODEL", help="a run id, a folder, runs:/... or models:/..."
    )
    predict.add_argument("folder", metavar="DIR")
    predict.add_argument("--out", required=True, help="the folder for the CSV files and the page")
    predict.add_argument("--as-of", metavar="DATE", help="use nothing after this day (YYYY-MM-DD)")
    predict.add_argument(
        "--import",
        dest="modules",
        action="append",
        metavar="MODULE",
        help="code of your own that the model needs",
    )
