import os
import subprocess
import sys

import pytest

from core.domain import PACKAGE_DIR

LACKING = """
import pytest

@pytest.fixture
def model():
    pytest.skip("no model")

def test_model(model): ...

@pytest.mark.skipif(True, reason="no browser")
def test_browser(): ...
"""


@pytest.mark.parametrize(("ci", "outcome"), [("true", "3 errors"), ("", "3 skipped")])
def test_every_way_to_skip_fails_in_ci_alone(tmp_path, ci, outcome):
    (tmp_path / "test_lacking.py").write_text(LACKING)
    (tmp_path / "test_module.py").write_text("import pytest; pytest.importorskip('absent')")
    options = ["--disable-plugin-autoload", "--continue-on-collection-errors", "-rsE"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.no_skips_in_ci", *options],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTHONPATH": str(PACKAGE_DIR)},
        capture_output=True,
        text=True,
    )
    assert outcome in result.stdout
    assert "no model" in result.stdout
