import pytest

from core import AuditSpec, EngineSpec, EvaluationSpec, Limits, TraitscopeError, Workspace
from core.engines import EDITABLE_PROMPTS
from core.experiments.audit.queue import ReviewQueue
from core.experiments.audit.results import AuditSummary
from core.profiles import ProfileSettings, example_user
from core.profiles.named.drafts import draft
from core.profiles.named.method import read_method
from core.profiles.named.preview import filled_in
from core.runs.scoring.results import records
from core.workspace.methods import Methods
from core.workspace.transfer.runs import export_run, import_run
from tests.doubles.connections import server  # noqa: F401

TERSE = """name = "terse"
based_on = "none"
[prompts]
decide = '''
{% block system %}Be terse.{% endblock %}
{% block user %}{{ candidates }}
BODY
{% endblock %}'''
"""
STEPS = [{"name": "Gut feeling", "instruction": "Order them.", "output": "order"}]


def spec(*methods, **more):
    return EvaluationSpec(methods=methods, tasks=["ranking"], users=2, runs=1, **more)


def test_a_copy_changes_nothing_and_every_shipped_prompt_fills_in_alike(workspace, small):
    profiler, user = workspace.lab(small).profiler(EngineSpec()), example_user(small)
    for base in ("apg", "recagent", "agent4rec"):
        copy = read_method(draft("mine", base))
        edited = read_method(copy.text.replace("= '''\n", "= '''\n{# mine #}"))
        assert copy.changes == []
        for prompt in {name for name, _ in edited.wording.replaced} - {"shared"}:
            assert prompt in EDITABLE_PROMPTS
            for task in ("discrimination", "rating"):
                own = filled_in(profiler, edited, prompt, user, task)
                assert own == filled_in(profiler, copy, prompt, user, task)


@pytest.mark.parametrize(
    "body",
    [
        "{% if %}",
        "{{ nonsense }}",
        "{{ data.nonsense }}",
        "{{ data.__class__ }}",
        "{{ 'a' * 1000000 }}",
        "{{ 'a'.ljust(1000000) }}",
        "{% include 'other' %}",
        "{% for a in candidates %}" * 3 + "{% endfor %}" * 3,
    ],
)
def test_a_broken_template_is_refused_with_its_line(workspace, small, body):
    with pytest.raises(TraitscopeError, match="at line 7 ") as refused:
        Methods(workspace).add(TERSE.replace("BODY", body), small)
    assert f">   7 | {body}" in str(refused.value)
    assert Methods(workspace).latest() == {}


def test_a_run_and_its_file_keep_their_version(workspace, small, server, tmp_path):  # noqa: F811
    methods, data = Methods(workspace), workspace.datasets.open("planted")
    first = methods.add(TERSE.replace("BODY", "First."), small)
    assert "embedded engine reads no prompts" in first.notes[0]
    run = workspace.run(spec("terse", engines=[server.spec()]), data, limits=Limits(max_calls=1))
    assert run.status != "finished"
    methods.add(TERSE.replace("BODY", "Second."), small)
    assert methods.versions("terse")[0] == first
    methods.delete("terse")
    run = workspace.resume(run.id, limits=Limits(no_cap=True))
    assert run.status == "finished"
    assert "terse" in {row["method"] for row in run.summary["results"]}
    calls = [workspace.calls.get(call["key"]) for call in workspace.calls.of_run(run.id)]
    assert calls and all("First." in call.messages[1].content for call in calls)
    export_run(workspace, run.id, tmp_path / "run.zip")
    other = Workspace(tmp_path / "other")
    import_run(other, tmp_path / "run.zip")
    assert Methods(other).of_run(run.id) == {"terse": first}


def test_own_paths_and_settings_leave_the_original_alone(workspace, small):
    text = (
        draft("mine", "apg").replace("# window = 15", "window = 4").replace("Demote near", "Drop")
    )
    Methods(workspace).add(text, small)
    profiler, user = workspace.lab(small).profiler(EngineSpec()), example_user(small)
    mine, original = (profiler.cast(user, name, "ranking") for name in ("mine", "apg"))
    assert len(mine.profile.window) == 4 < len(original.profile.window)
    assert mine.policy.path[1].name == "Drop misses" != original.policy.path[1].name


def test_an_estimate_bills_each_call_once_to_those_that_make_it(workspace, small, server):  # noqa: F811
    workspace.datasets.install(small.folder, "small")
    for name, old, new in (
        ("copy", "", ""),
        ("stepped", "Demote near", "Drop"),
        ("worded", "Now decide", "Now choose"),
    ):
        Methods(workspace).add(draft(name, "apg").replace(old, new), small)
    every = ("apg", "copy", "stepped", "worded")
    few = ProfileSettings(max_traits=1, probes=1, max_probes=1)
    design = {"tasks": ["ranking"], "users": 1, "runs": 1, "engines": [server.spec()]}

    def planned(*methods):
        return EvaluationSpec(methods=methods, profile=few, **design)

    expected = workspace.estimate(planned(*every), small)
    apart = [("apg", "copy"), ("stepped",), ("worded",)]
    assert {(part.methods, part.stage): part.calls for part in expected.parts} == {
        (every, "Extract traits"): 3,
        (every, "Consolidate"): 1,
        (every, "Negate traits"): 1,
        **{(methods, "Probe"): 16 for methods in apart},
        **{(methods, "Decide"): 1 for methods in apart},
    }
    workspace.run(planned("apg"), small)
    rest = workspace.estimate(planned("worded"), small)
    assert [part.stage for part in rest.parts] == ["Probe", "Decide"]
    workspace.run(planned(*every), small)
    assert len(server.requests) == expected.calls


def test_an_audit_checks_a_named_methods_own_profiles_and_takes_no_reviews(workspace, small):
    workspace.datasets.install(small.folder, "small")
    Methods(workspace).add(draft("mine", "apg").replace("# window = 15", "window = 4"), small)
    run = workspace.run(AuditSpec(method="mine", users=1, seeds=1, tasks=["ranking"]), small)
    [unit] = workspace.runs.units(run.id).values()
    assert [len(workspace.profiles.find(key).window) for key in unit["profiles"]] == [4, 4]
    queue = ReviewQueue(workspace, small, run, AuditSummary.model_validate(run.summary))
    trait = queue.summary.traits[0]
    with pytest.raises(TraitscopeError, match="edit the method"):
        queue.judge(trait, "reject", trait.text)


def asks(user, window, model):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    return {"traits": [str(model.ask(user, schema=schema))], "paths": {"ranking": STEPS}}


def test_a_functions_calls_are_capped_counted_and_cached(workspace, server):  # noqa: F811
    asking = spec(asks, profile_engine=server.spec())
    run = workspace.run(asking, "planted", limits=Limits(max_calls=1))
    assert (run.status != "finished", run.usage["calls"]) == (True, 1)
    assert workspace.resume(run.id, limits=Limits(no_cap=True)).usage["calls"] == 2
    again = workspace.run(asking, "planted", limits=Limits(max_calls=0))
    assert again.status == "finished"
    unit = next(iter(workspace.runs.units(again.id).values()))
    assert [step.name for r in records(unit) for step in r.path] == ["Gut feeling"]


def test_the_commands(cli, tmp_path):
    file = tmp_path / "mine.toml"
    assert cli("methods", "new", "mine", "--from", "semantic", "--out", file).code == 0
    assert cli("methods", "add", file, "--json").json["based_on"] == "semantic"
    assert cli("methods", "show", "mine").out == file.read_text()
    assert cli("methods", "list", "--json").json["methods"][-1]["name"] == "mine"
    assert [cli("methods", "delete", "mine").code for _ in range(2)] == [0, 2]
