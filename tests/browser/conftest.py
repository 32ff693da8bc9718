import pytest

from tests.browser import driver


def pytest_collection_modifyitems(items):
    for item in items:
        if "tab" in item.fixturenames or "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    if not driver.CHROMIUM:
        pytest.skip("Chromium is not on PATH, and CHROMIUM is not set")
    with driver.chromium() as running:
        yield running


@pytest.fixture
def tab(browser):
    page = driver.new_tab(browser)
    yield page
    page.context.close()


@pytest.fixture(scope="session")
def app_home(tmp_path_factory):
    """The workspace behind `app`. Tests share it, so each adds its own names to it."""
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="session")
def app(app_home):
    with driver.serve(app_home) as address:
        yield address
