"""What a fresh install may bring."""

from importlib.metadata import version

from packaging.requirements import Requirement
from packaging.version import Version

from core.domain import PACKAGE_DIR


def test_no_untested_release_of_streamlit_is_allowed():
    """`components/shell/reruns.py` uses Streamlit's internals, which any release may change."""
    lines = (PACKAGE_DIR / "requirements.txt").read_text(encoding="utf-8").splitlines()
    [allowed] = [Requirement(line).specifier for line in lines if line.startswith("streamlit")]
    tested = Version(version("streamlit"))
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed
