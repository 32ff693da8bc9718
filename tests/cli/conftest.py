import json
from types import SimpleNamespace

import pytest

from core.cli import main


@pytest.fixture
def cli(capsys):
    """Run a command in this process. The result has `code`, `out`, `err` and `json`."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        document = json.loads(out) if "--json" in words and out else None
        return SimpleNamespace(code=stop.value.code, out=out, err=err, json=document)

    return run
