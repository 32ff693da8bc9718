from tests.experiments.psydybench.conftest import server  # noqa: F401
