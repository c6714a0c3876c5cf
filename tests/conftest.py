import gc
import os
import shutil
from pathlib import Path

import pytest

import aeroprog

gc.set_threshold(100_000)  # as the command does: sweeping the libraries' objects is slow


@pytest.fixture(scope="session")
def output_dir(tmp_path_factory):
    """One real MLflow store per test process, since making one takes seconds."""
    return tmp_path_factory.mktemp("outputs")


@pytest.fixture(scope="session")
def run(output_dir):
    """run("ae_cnn_bgru_a330", "seed=1") is a job through the whole product, without its report."""

    def run(experiment, *overrides):
        return aeroprog.run(experiment, [f"output_dir={output_dir}", "report=false", *overrides])

    return run


@pytest.fixture(scope="session")
def public():
    """public("azure_pdm") is that data's folder. The test is skipped if it is not there."""

    def public(name):
        folder = Path(os.environ.get("AEROPROG_DATA_DIR", "/nowhere")) / name
        if not folder.is_dir():
            pytest.skip(f"AEROPROG_DATA_DIR has no {name}")
        return folder

    return public


@pytest.fixture
def page():
    """A page in a real browser."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1500, "height": 900})
        browser.close()
