"""The version, and where the files that ship with the package are."""

from pathlib import Path

from ..version import VERSION as VERSION

PACKAGE_DIR = Path(__file__).resolve().parents[2]
DATA_DIR = PACKAGE_DIR / "data"
