from itertools import count

import pytest

from core.datasets import ImportOptions, Upload, import_log


@pytest.fixture
def load(tmp_path):
    """Imports paths and DataFrames, a text as `log.csv`, or a dict of file names and contents."""
    numbers = count()

    def load(*sources, **options):
        given = []
        for source in sources:
            source = {"log.csv": source} if isinstance(source, str | bytes) else source
            if isinstance(source, dict):
                given += [
                    Upload(n, c.encode() if isinstance(c, str) else c) for n, c in source.items()
                ]
            else:
                given.append(source)
        return import_log(given, tmp_path / f"data-{next(numbers)}", ImportOptions(**options))

    return load
