from core import AuditSpec, Reviews, import_profiles
from core.reports.stored import run_report


def test_a_report_lists_the_reviews_without_naming_their_user(workspace, small, tmp_path):
    data = workspace.datasets.install(small.folder, "small")
    (tmp_path / "mine.csv").write_text("user,text\nu1,Is probably a teenager.\n")
    import_profiles(workspace, tmp_path / "mine.csv", "mine", "small")
    run = workspace.run(AuditSpec(method="mine", tasks=("ranking",)), data)
    assert "may have settled" not in run_report(workspace, run.id)

    profile = workspace.profiles.member(data.fingerprint, "mine", "u1")
    Reviews(workspace).review(profile, "t1", "reject", note="A wild guess", method="mine")
    report = run_report(workspace, run.id)
    assert "may have settled" in report
    assert "A wild guess" in report
    assert ">u1<" not in report
    assert ">u1<" in run_report(workspace, run.id, name_users=True)
