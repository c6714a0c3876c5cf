"""The MLflow UI in a real browser."""

import os
import re

import pytest

from aeroprog.config.composer import Composer
from aeroprog.runs.sweeps import run_sweep
from aeroprog.runs.tracking.store import Store
from tests.shell import QUICK, answers, free_port, query, start, wait_for

pytestmark = pytest.mark.xdist_group("ui")
LONG = ["dataset=toy_sequence", "model=bgru", "trainer.epochs=9000", "trainer.max_batches=3"]
PATIENCE = 120_000  # ms
LAST_STEP_DRAWN = """Math.max(0, ...[...document.querySelectorAll('.js-plotly-plot')]
    .flatMap(plot => plot.data || []).filter(line => line.type != 'bar').flatMap(line => line.x))"""


@pytest.fixture(scope="module")
def sweep(output_dir):
    words = [*QUICK, f"output_dir={output_dir}", "hydra.launcher.n_jobs=1", "mlflow.experiment=ui"]
    composer = Composer()
    return run_sweep(composer, composer.plan([*words, "horizon.length=5,9", "seed=0,1"], True))


@pytest.fixture(scope="module")
def address(sweep, output_dir):
    """What `aeroprog ui` prints."""
    server = start("ui", f"output_dir={output_dir}", "--port", free_port())
    try:
        printed = re.search(r"http\S+", server.stdout.readline())[0]
        wait_for(lambda: answers(printed.partition("/#")[0]))
        yield printed
    finally:
        server.terminate()
        _, remarks = server.communicate()
    assert "Traceback" not in remarks
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)


@pytest.fixture
def browser(page, address):
    server = address.partition("/#")[0]
    page.route(lambda url: not url.startswith(server), lambda route: route.abort())
    page.set_default_timeout(PATIENCE)
    return page


def test_different_horizons_have_no_winner(sweep):
    assert "winner" not in sweep.summary.finding
    assert "answer different questions" in sweep.summary.finding


def test_the_printed_address_shows_a_sweeps_runs_and_scores(browser, address, sweep):
    browser.goto(address)
    browser.get_by_text("#4 length=9 seed=1").wait_for()
    browser.locator("[col-id*='test/ap']").nth(2).wait_for()
    for number, outcome in enumerate(sweep.outcomes, 1):
        name = browser.get_by_text(re.compile(f"^#{number} length="))
        row = name.locator("xpath=ancestor::*[@row-id][1]").get_attribute("row-id")
        score = browser.locator(f"[row-id='{row}'] [col-id='metrics.`test/ap`']")
        assert float(score.inner_text()) == pytest.approx(outcome.metrics["test/ap"], abs=1e-3)
        assert 0 < score.bounding_box()["x"] < 1000  # with no scrolling


def test_a_running_jobs_loss_curve_grows(browser, address, output_dir):
    metric = "loss/running sum/train"
    job = start("run", *LONG, "mlflow.experiment=live", f"output_dir={output_dir}")
    running = (
        "SELECT run_uuid, experiment_id FROM runs JOIN latest_metrics USING (run_uuid) "
        "WHERE status = 'RUNNING' AND key = ? AND step > 2"
    )
    try:
        wait_for(lambda: query(output_dir, running, metric))
        ((run_id, experiment),) = query(output_dir, running, metric)
        page = f"{address.partition('/#')[0]}/#/experiments/{experiment}/runs/{run_id}"
        browser.goto(f"{page}/model-metrics?workflowType=machine_learning")
        browser.wait_for_function(f"{LAST_STEP_DRAWN} > 2")
        first = browser.evaluate(LAST_STEP_DRAWN)
        browser.reload()
        browser.wait_for_function(f"{LAST_STEP_DRAWN} > {first}")
        assert Store(output_dir).get(run_id).info.status == "RUNNING"
    finally:
        job.terminate()
        job.communicate()
