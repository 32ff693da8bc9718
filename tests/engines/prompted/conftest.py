import pytest

from core.engines import TaskContext, make_engine
from core.tasks import FAMILY, make_instance
from tests.doubles.connections import quick_session, sdk, server  # noqa: F401


@pytest.fixture
def engine(server, small):  # noqa: F811
    return make_engine(server.spec(), small, quick_session())


@pytest.fixture(scope="session")
def user(small):
    return small.user_ids([int(small.train_counts.argmax())])[0]


@pytest.fixture
def window(small, user):
    return small.history(user).window(15)


@pytest.fixture
def family(small, user):
    return TaskContext("family", FAMILY, make_instance(small, user, "discrimination"))
