"""An audit's reviews travel with its run file."""

import io

import pytest

from core import AuditSpec, EngineSpec, Reviews, Workspace, export_run, import_profiles, import_run
from core.workspace.reviews import reviewed_set


@pytest.fixture(params=["audited", "mine"])
def sent(request, workspace, small, tmp_path):
    """Two users are audited. One has a rewrite and an undone review, and the other a rejection."""
    method, data = request.param, workspace.datasets.install(small.folder, "small")
    (tmp_path / "p.csv").write_text("user,text\nu1,Loves Party. Hates Horror.\nu2,Loves Trivia.\n")
    import_profiles(workspace, tmp_path / "p.csv", "mine", "small")
    run = workspace.run(AuditSpec(method=method, users=2, seeds=0, tasks=("ranking",)), data)
    profiler, reviews = workspace.lab(data).profiler(EngineSpec()), Reviews(workspace)
    first, second = (profiler.profile(user, method) for user in workspace.runs.units(run.id))
    target = reviewed_set(method, first.engine)
    reviews.review(first, "t1", "rewrite", text="Loves tea", note="Asked her", method=method)
    reviews.review(first, "t2", "reject", method=method)
    reviews.undo(small.fingerprint, target, first.user)
    reviews.review(second, "t1", "reject", method=method)
    file = io.BytesIO()
    assert "3 reviews" in export_run(workspace, run.id, file).sentence
    file.seek(0)
    return file, method, target, second


def state(workspace, data, target):
    history = Reviews(workspace).history(data.fingerprint, target)
    members = workspace.profiles.members(data.fingerprint, target)
    return (
        sorted((r.created, r.user, r.action, r.new_text, r.note, r.undone) for r in history),
        {user: workspace.profiles.find(key) for user, key in members.items()},
    )


def test_the_colleague_has_the_reviews_and_can_undo_them(sent, workspace, small, tmp_path):
    file, method, target, second = sent
    colleague = Workspace(tmp_path / "colleague")
    assert import_run(colleague, file).contents.reviews_left_out == 0
    assert state(colleague, small, target) == state(workspace, small, target)
    Reviews(colleague).undo(small.fingerprint, target, second.user)
    played = "audited" if method == "audited" else target
    assert colleague.lab("small").profiler(EngineSpec()).profile(second.user, played) == second


def test_the_colleagues_own_review_stays_and_the_import_says_so(sent, small, tmp_path):
    file, method, target, second = sent
    colleague = Workspace(tmp_path / "colleague")
    colleague.datasets.install(small.folder, "small")
    import_profiles(colleague, tmp_path / "p.csv", "mine", "small")
    own = Reviews(colleague).review(second, "t1", "accept", method=method)
    assert "Left out: 1," in import_run(colleague, file).contents.sentence
    history, members = state(colleague, small, target)
    assert (len(history), members[second.user]) == (3, own)
