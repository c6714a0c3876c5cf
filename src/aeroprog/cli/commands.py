"""What each command does, and what it prints."""

import socket
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

import aeroprog
from aeroprog.config.catalogue import GROUPS, Catalogue
from aeroprog.core.outcome import Outcome
from aeroprog.core.places import has_store
from aeroprog.errors import UserError, unknown

if TYPE_CHECKING:
    from aeroprog.config.composer import Composer, Plan

_PATHS_SHOWN = 8


def run(arguments: Namespace) -> None:
    composer = _composer(arguments.config_dir)
    plan = _plan(composer, arguments, arguments.multirun)
    launchers = [word for word in plan.launcher if not word.startswith("+experiment=")]
    if arguments.cfg or arguments.resolve:
        print(yaml.safe_dump_all([job.settings for job in plan.jobs], sort_keys=False), end="")
    elif plan.sweep:
        _run_sweep(composer, plan)
    elif launchers:
        raise UserError(f"Only a sweep reads {launchers[0]}. Remove it, or add -m.")
    else:
        from aeroprog.cli import terminal
        from aeroprog.runs.baselines import second_core
        from aeroprog.runs.process import load_libraries

        (job,) = plan.jobs
        with terminal.progress_bar() as progress, second_core(job) as elsewhere:
            load_libraries(job)
            from aeroprog.runs.execute import execute

            outcome = execute(job, progress=progress, elsewhere=elsewhere)
        terminal.show_outcome(outcome)


def _run_sweep(composer: "Composer", plan: "Plan") -> None:
    from aeroprog.cli.terminal import say, show
    from aeroprog.runs.sweeps import run_sweep

    result = run_sweep(composer, plan)
    show(result.summary.table)
    say(result.summary.finding, f"run id: {result.run_id}", f"report: {result.report}")
    _fail_if_any_did(result.outcomes)


def rerun(arguments: Namespace) -> None:
    from aeroprog.cli import terminal

    with terminal.progress_bar() as progress:
        from aeroprog.runs import rerun

        output_dir = Path(arguments.output_dir).expanduser()
        result = rerun.rerun(
            arguments.run_id, arguments.overrides, output_dir, arguments.config_dir, progress
        )
    terminal.show_old_and_new(result.earlier_metrics, result.outcome)
    terminal.say(*result.differences)
    terminal.show_outcome(result.outcome)


def check(arguments: Namespace) -> None:
    job = _plan(_composer(arguments.config_dir), arguments, multirun=False).jobs[0]

    from aeroprog.cli.check import check

    check(job)


def template(arguments: Namespace) -> None:
    composer = _composer(None)
    if arguments.study not in composer.catalogue["study"]:
        raise unknown("study", arguments.study, composer.catalogue["study"])

    from aeroprog.cli.template import write_template

    print(write_template(composer, arguments.study, Path(arguments.folder).expanduser()))


def predict(arguments: Namespace) -> None:
    settings = {}
    if arguments.overrides:
        from aeroprog.config.overrides import dataset_changes

        settings = dataset_changes(arguments.overrides)
    for module in arguments.modules or ():
        import_module(module)
    model = aeroprog.load(arguments.model, arguments.output_dir)
    paths, findings = model.write(arguments.folder, arguments.out, arguments.as_of, **settings)

    from aeroprog.cli.terminal import say, show_rejections
    from aeroprog.reporting.sections import origin_banner

    say(f"{model.description}. Trained on {origin_banner(model.origin)}")
    say(*findings.warnings, *findings.notes)
    show_rejections(findings.rejected, paths[-1].with_name("rejected_rows.csv"))
    *tables, page = map(str, paths)
    say(*(tables if len(tables) < _PATHS_SHOWN else [f"{len(tables)} CSV files"]), page)


def reproduce(arguments: Namespace) -> None:
    composer = _composer(arguments.config_dir)
    study = arguments.study
    overrides = list(arguments.overrides)
    if study and "=" in study:  # no study was named, so that is the first override
        overrides.insert(0, study)
        study = None
    if arguments.seeds is not None and arguments.seeds < 1:
        raise UserError("--seeds must be at least 1.")

    from aeroprog.claims.reproduce import reproduce
    from aeroprog.cli.terminal import show

    output_dir = Path(arguments.output_dir).expanduser()
    counts, outcomes, folder = reproduce(
        composer, study, output_dir, overrides, arguments.full, arguments.seeds
    )
    show(counts)
    print(f"report: {folder / 'report.html'}")
    _fail_if_any_did(outcomes)


def list_options(arguments: Namespace) -> None:
    catalogue = Catalogue(arguments.config_dir)
    for group in GROUPS:
        for name, option in catalogue[group].items():
            choice = f"{'+' if group in ('experiment', 'sweep') else ''}{group}={name}"
            study = option.values.get("study") if group in ("dataset", "model") else None
            print(f"{choice:<35} {f'{study}: ' if study else ''}{option.description}")
        print()


def ui(arguments: Namespace) -> None:
    output_dir = Path(arguments.output_dir).expanduser()
    if not has_store(output_dir):
        raise UserError(f"{output_dir} holds no runs. Train a model first, or set --output-dir.")

    from aeroprog.runs.tracking import ui
    from aeroprog.runs.tracking.store import Store

    store = Store(output_dir)
    address = ui.first_screen(store, ui.server_address(store, arguments.port))
    if store.is_served:
        print(f"The runs are on the server. Open {address}")
        return
    try:
        socket.create_server(("127.0.0.1", arguments.port)).close()
    except (OSError, OverflowError):
        raise UserError(f"Port {arguments.port} is not free. Choose another with --port.") from None
    print(f"Open {address} in a few seconds. Ctrl-C stops it.", flush=True)
    ui.serve(store, arguments.port)


def _composer(config_dir: str | None) -> "Composer":
    from aeroprog.config.composer import Composer  # predict does without Hydra

    return Composer(config_dir)


def _plan(composer: "Composer", arguments: Namespace, multirun: bool) -> "Plan":
    from aeroprog.config.overrides import quoted

    place = [quoted("output_dir", arguments.output_dir)] if arguments.output_dir else []
    return composer.plan([*place, *arguments.overrides], multirun)


def _fail_if_any_did(outcomes: Sequence[Outcome]) -> None:
    failures = [f"  {outcome.job.name}: {outcome.error}" for outcome in outcomes if outcome.error]
    if failures:
        raise UserError("\n".join([f"{len(failures)} of {len(outcomes)} jobs failed:", *failures]))


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "run": run,
    "check": check,
    "template": template,
    "predict": predict,
    "rerun": rerun,
    "reproduce": reproduce,
    "list": list_options,
    "ui": ui,
}
