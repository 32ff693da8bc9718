from tests.doubles.connections import server  # noqa: F401
from tests.experiments.audit.conftest import films  # noqa: F401
