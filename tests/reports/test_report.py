import re

import pytest

from core.domain import EngineSpec, Profile, Trait, TraitscopeError
from core.experiments.evaluation.spec import EvaluationSpec
from core.reports.stored import run_report, user_report
from core.workspace.storage.documents import REPORT_WORDS
from tests.browser import driver

MARKUP = '</script><img src="x.png"> <b>$1$</b> {{ 7 * 7 }}'


def test_a_runs_report_says_how_it_was_made(workspace, small):
    workspace.datasets.install(small.folder, "small")
    run = workspace.run(EvaluationSpec(methods=("semantic",), users=3, runs=1, seed=41), small)
    html = run_report(workspace, run.id)
    page = re.sub(r"<script.*?</script>", "", html, flags=re.S)
    assert run.command in page
    assert run.summary["verdict"].replace("'", "&#39;") in page.replace("<small>", "")
    assert "It does not replace a live test" in page
    assert (
        "<th>Real choices found, picking 3 of 10</th>" in page and "overlap@3:10</th>" not in page
    )
    for fact in (
        "not an LLM",
        "<dt>Seed</dt><dd>41",
        "Traitscope 0.",
        "plotly ",
        "<dt>ranking score",
        "<dt>rating spread",
    ):
        assert fact in page
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_a_run_with_no_results_has_no_report(workspace):
    run = workspace.runs.create(kind="evaluate", title="Empty", spec={})
    with pytest.raises(TraitscopeError, match="no results"):
        run_report(workspace, run.id)


@pytest.mark.browser
@pytest.mark.skipif(not driver.CHROMIUM, reason="Chromium is not on PATH, and CHROMIUM is not set")
def test_a_users_report_draws_offline_and_text_stays_text(workspace, small, tmp_path):

    traits = (Trait("t1", MARKUP), Trait("t2", "Loves Party"))
    profile = Profile("p", "u1", "mine", small.fingerprint, "supplied", traits)
    workspace.profiles.assign("mine", profile)
    workspace.lab(small).profiler(EngineSpec()).policy(profile, "ranking")
    file = tmp_path / "user.html"
    file.write_text(user_report(workspace, small, "u1", method="mine"), encoding="utf-8")
    with driver.chromium() as browser:
        tab, asked = driver.new_tab(browser), []
        tab.context.set_offline(True)
        tab.on("request", lambda request: asked.append(request.url))
        tab.goto(file.as_uri())
        tab.wait_for_selector(".heatmaplayer image", state="attached")
        assert tab.locator(".js-plotly-plot").count() == 5  # with a decision of each task
        assert MARKUP in tab.locator("table").first.inner_text()
        assert MARKUP in "".join(tab.locator(".ytick").all_text_contents())
        with tab.expect_download() as saved:
            tab.get_by_role("button", name="SVG").first.click()
        assert 'width="320"' in saved.value.path().read_text(encoding="utf-8")[:300]
    assert [url for url in asked if not url.startswith(("data:", "blob:"))] == [file.as_uri()]


def test_a_title_and_a_conclusion_are_kept_with_the_run_and_go_with_it(workspace, small):
    workspace.datasets.install(small.folder, "small")
    run = workspace.run(EvaluationSpec(methods=("none",), users=2, runs=1), small)
    workspace.documents.put(REPORT_WORDS, run.id, {"title": "For May", "conclusion": "Wait."})
    html = run_report(workspace, run.id)
    assert "<h1>For May</h1>" in html and "<p>Wait.</p>" in html
    assert html.index("A simulated user, or agent") < html.index('class="verdict"')
    assert "<h1>For June</h1>" in run_report(workspace, run.id, title="For June")
    workspace.runs.delete(run.id)
    assert workspace.documents.get(REPORT_WORDS, run.id) is None
