"""The command line. A command imports what it needs only once its arguments are good."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from aeroprog.errors import explain

_RUN_HELP = """\
examples:
  aeroprog run +experiment=ae_cnn_bgru_a330 merge_mode=sum seed=1
  aeroprog run +experiment=ae_cnn_bgru_a330 dataset=own_logs dataset.path=DIR
  aeroprog run -m +experiment=ae_cnn_bgru_a330 model=gru,ae_bgru seed=0,1,2
  aeroprog run +sweep=merge_mode

`aeroprog list` shows the experiments, sweeps and options, and --cfg a job's settings."""


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = argparse.ArgumentParser(
        prog="aeroprog", description="Four studies of aircraft predictive maintenance."
    )
    group = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, *common: str) -> argparse.ArgumentParser:
        parser = group.add_parser(
            name, help=summary, description=summary, formatter_class=argparse.RawTextHelpFormatter
        )
        if "--config-dir" in common:
            parser.add_argument(
                "--config-dir", metavar="DIR", help="a folder of your own YAML groups"
            )
        if "--output-dir" in common:
            parser.add_argument(
                "--output-dir", default="outputs", metavar="DIR", help="holds the runs"
            )
        return parser

    run = add("run", "train and test a model, or run a sweep", "--config-dir")
    run.epilog = _RUN_HELP
    run.add_argument(
        "-m", "--multirun", action="store_true", help="run every combination of values"
    )
    run.add_argument(
        "--cfg", nargs="?", const="job", choices=["job"], help="print the settings only"
    )
    check = add("check", "audit a job's data, and train nothing", "--config-dir")
    template = add("template", "write example tables and a config to start from")
    template.add_argument("study", metavar="STUDY")
    template.add_argument("folder", metavar="DIR")
    predict = add("predict", "apply a trained model to a folder of tables", "--output-dir")
    predict.add_argument("model", metavar="RUN_ID_OR_MODEL_DIR")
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
    reproduce = add(
        "reproduce", "give each published claim a verdict", "--config-dir", "--output-dir"
    )
    reproduce.add_argument("--full", action="store_true", help="use the papers' full schedules")
    reproduce.add_argument("study", nargs="?", metavar="STUDY")
    add("list", "show the experiments, sweeps and options", "--config-dir")
    ui = add("ui", "open the runs in the MLflow UI", "--output-dir")
    ui.add_argument("--port", type=int, default=5000)
    for parser in (run, check, predict, reproduce):
        parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE")
    return top, dict(group.choices)


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    top, parsers = _parsers()
    if not words or words[0] not in parsers:
        top.parse_args(words)  # prints the help or the error, and exits
    arguments = parsers[words[0]].parse_intermixed_args(words[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal lacks is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    # As exceptions, these mark the open runs KILLED on their way out.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        from aeroprog.cli.commands import COMMANDS

        COMMANDS[words[0]](arguments)
    except Exception as error:
        if os.environ.get("AEROPROG_DEBUG"):
            raise
        sys.exit(f"error: {explain(error)}")
