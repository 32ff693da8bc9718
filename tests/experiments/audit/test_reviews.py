import pytest

from core.domain import EngineSpec, TraitscopeError
from core.experiments.audit.queue import ReviewQueue
from core.experiments.audit.results import AuditSummary
from core.experiments.audit.reviews import Reviews
from core.experiments.audit.spec import AuditSpec
from core.experiments.evaluation.spec import EvaluationSpec
from core.profiles import ProfileSettings, audited_set
from core.runs.cohort import UserList, draw_cohort
from core.workspace.transfer.profiles import export_profiles, import_profiles


@pytest.fixture
def profiler(workspace, small):
    workspace.datasets.install(small.folder, "small")
    return workspace.lab(small).profiler(EngineSpec())


@pytest.fixture
def original(profiler, small):
    return profiler.profile(draw_cohort(small, 1)[0])


def test_reviews_stack_as_versions_and_undo_in_turn(workspace, profiler, original):
    reviews, user = Reviews(workspace), original.user
    place = (original.dataset, audited_set(original.engine))
    first = reviews.review(original, "t1", "reject", note="Not so")
    second = reviews.review(original, "t2", "rewrite", text=" Loves  Trivia ")
    third = reviews.review(original, "t3", "accept")
    assert [p.parent for p in (first, second, third)] == [original.id, first.id, second.id]
    assert [trait.text for trait in third.traits[:2]] == ["Loves Trivia", original.traits[2].text]
    assert {gone.id for gone in first.dropped} >= set(original.traits[0].merged_from)
    assert profiler.profile(user) == original
    for expected in (third, second, first):
        assert profiler.profile(user, "audited") == expected
        reviews.undo(*place, user)
    assert profiler.profile(user, "audited") == original
    earliest = reviews.history(*place)[0]
    assert (earliest.action, earliest.note, earliest.undone) == ("reject", "Not so", True)
    with pytest.raises(TraitscopeError, match="no review to undo"):
        reviews.undo(*place, user)


def test_regenerating_keeps_the_review(workspace, small, original):
    reviewed = Reviews(workspace).review(original, "t1", "reject")
    again = workspace.lab(small).profiler(EngineSpec(), ProfileSettings(seed=5, window=10))
    assert again.profile(original.user).id != original.id
    assert again.profile(original.user, "audited") == reviewed


def test_the_reviewed_version_is_evaluated_against_the_original(workspace, small, original):
    for trait in original.traits:
        Reviews(workspace).review(original, trait.id, "reject")
    spec = EvaluationSpec(methods=("none", "apg", "audited"), tasks=("ranking",), users=1)
    scores = {
        r["method"]: r["mean"]
        for r in workspace.run(spec, small).results
        if r["metric"] == "ndcg@10"
    }
    assert scores["audited"] == scores["none"] != scores["apg"]


def test_a_refused_review_changes_nothing(workspace, profiler, original):
    reviews = Reviews(workspace)
    kept = reviews.review(original, "t1", "reject")
    for trait, action, text, message in [
        ("t1", "accept", "", "no longer has"),
        ("t99", "accept", "", "Unknown trait"),
        ("t2", "delete", "", "Unknown action"),
        ("t2", "rewrite", " ", "needs new words"),
        ("t2", "rewrite", "x" * 2000, "at most"),
    ]:
        with pytest.raises(TraitscopeError, match=message):
            reviews.review(original, trait, action, text=text)
    assert profiler.profile(original.user, "audited") == kept


def test_an_imported_set_gets_a_reviewed_twin(workspace, small, profiler, original, tmp_path):
    profiler.policy(original, "ranking")
    other = profiler.profile("u1")
    (tmp_path / "p.jsonl").write_text(export_profiles(workspace, [original, other]))
    import_profiles(workspace, tmp_path / "p.jsonl", "theirs")
    Reviews(workspace).review(original, "t1", "reject", method="theirs")
    persona = profiler.cast(original.user, "theirs-audited", "ranking").persona
    assert persona.path
    assert "t1" not in {trait for ids in persona.attached.values() for trait in ids}
    assert profiler.profile("u1", "theirs-audited") == other
    assert profiler.profile(original.user, "theirs") == profiler.profile(original.user, "audited")


@pytest.mark.parametrize("action", ["accept", "reject", "rewrite"])
def test_a_double_click_is_one_review(workspace, small, action):
    profile = workspace.lab(small).profiler(EngineSpec()).profile("u1")
    reviews = Reviews(workspace)
    first, second = (reviews.review(profile, "t1", action, text="Loves tea") for _ in range(2))
    assert first == second
    assert len(reviews.history(small.fingerprint, "audited:embedded")) == 1


def test_the_reviews_of_an_audit_are_evaluated_on_its_own_users(workspace, small):
    data = workspace.datasets.install(small.folder, "small")
    cohort = UserList(users=("u7", "u9"), label="a segment")
    run = workspace.run(AuditSpec(cohort=cohort, tasks=("ranking",), seeds=0), data)
    queue = ReviewQueue(workspace, data, run, AuditSummary.model_validate(run.summary))
    assert queue.comparison().cohort.users == ("u7", "u9")
