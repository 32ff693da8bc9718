import re

from tests.browser.driver import ROOT, main_text, problems, serve, settle


def test_a_link_clicked_while_the_page_reruns_itself_is_followed(app_home, tab):
    script = ROOT / "tests" / "doubles" / "slow_rerun.py"
    env = {"PYTHONPATH": str(ROOT), "STREAMLIT_RUNNER_POST_SCRIPT_GC": "true"}
    with serve(app_home, script=script, env=env) as address:
        tab.goto(f"{address}/models?view=left-behind")
        tab.get_by_text("About to rerun").wait_for()
        tab.get_by_role("link", name="Data").click()
        tab.locator("h1").wait_for()
        settle(tab)
        assert "About to rerun" not in main_text(tab)
        assert "/data?" in tab.url and "left-behind" not in tab.url
        assert problems(tab) == []


def test_every_polling_fragment_lets_clicks_win():
    for path in [*ROOT.glob("components/**/*.py"), *ROOT.glob("pages/*.py")]:
        below = re.findall(r"@st\.fragment\(run_every.*\n\s*(.*)", path.read_text(encoding="utf-8"))
        assert set(below) <= {"@clicks_win()"}, path
