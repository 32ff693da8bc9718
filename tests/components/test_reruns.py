"""A rerun draws a page again from what was kept, and works nothing out anew."""

from collections import Counter
from pkgutil import resolve_name

import pytest
from streamlit.testing.v1 import AppTest

from core.domain import PACKAGE_DIR

WORK = {
    "users": ("pages.users.timeline", "pages.users.portrait", "pages.users.window_of"),
    "profile": ("core.profiles.profiler.window_of",),
    "decisions": (
        "components.user.deciding.make_instance",
        "components.user.explanation.explain_decision",
        "core.engines.embedded.choosing.choose",
    ),
    "compare": ("pages.compare.shared_traits", "core.engines.embedded.choosing.choose"),
}


@pytest.mark.parametrize("page", WORK)
def test_only_a_new_user_is_worked_out(page, workspace, small, monkeypatch):
    calls = Counter()

    def counted(name):
        work = resolve_name(name)

        def counting(*given, **named):
            calls[name] += 1
            return work(*given, **named)

        return counting

    for name in WORK[page]:
        monkeypatch.setattr(name, counted(name))
    workspace.datasets.install(small.folder, "small")
    app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=60)
    app.switch_page(f"pages/{page}.py")
    for user, is_new in (("u1", True), ("u1", False), ("u2", True), ("u1", False)):
        calls.clear()
        app.query_params.update(dataset="small", user=user)
        app.run()
        assert not (app.exception or app.error)
        assert set(calls) == (set(WORK[page]) if is_new else set())
