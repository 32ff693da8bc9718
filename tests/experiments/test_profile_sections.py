from core.experiments.profiling.spec import ProfileSpec
from core.reports.stored import run_report


def test_the_report_on_one_profile_is_its_portrait_and_names_nobody(workspace, small):
    data = workspace.datasets.install(small.folder, "small")
    report = run_report(workspace, workspace.run(ProfileSpec(users=("u1",)), data).id)
    assert "#1&#39;s profile has" in report
    assert "Which trait drives which step" in report
    assert "ser u1" not in report


def test_the_report_on_several_profiles_lists_each_one_s_traits(workspace, small):
    data = workspace.datasets.install(small.folder, "small")
    run = workspace.run(ProfileSpec(users=("u1", "u2"), tasks=()), data)
    report = run_report(workspace, run.id)
    assert "2 profiles were built" in report
    assert "User #2, apg" in report
