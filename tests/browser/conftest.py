import pytest

from tests.browser import driver


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")
def browser():
    if not driver.CHROMIUM:
        pytest.skip("Chromium is not on PATH, and CHROMIUM is not set")
    with driver.chromium() as running:
        yield running


@pytest.fixture(scope="package")
def window(browser):
    """Tests share it, so that Streamlit's scripts are fetched and compiled once."""
    return driver.new_window(browser)


@pytest.fixture
def tab(window):
    yield window.new_page()
    for page in window.pages:
        page.close()
    window.set_offline(False)


@pytest.fixture(scope="session")
def app_home(tmp_path_factory):
    """The workspace behind `app`. Tests share it, so each adds its own names to it."""
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="package")
def app(app_home):
    with driver.serve(app_home) as address:
        yield address
