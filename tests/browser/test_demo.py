"""The demo on an empty workspace: one user's pages work at once, and the others wait in place."""

from tests.browser.driver import main_text, problems, serve, visit


def test_a_profile_is_shown_before_any_run_and_other_pages_show_their_progress(tab, tmp_path):
    with serve(tmp_path / "home", demo=True) as demo:
        visit(tab, demo, "profile")
        assert "came up more than once" in main_text(tab)
        tab.goto(f"{demo}/audit")
        tab.get_by_text("Auditing the profiles:").wait_for()
        assert problems(tab) == []
