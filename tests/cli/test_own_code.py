"""Files and functions of one name stay apart, and an edited one is never mixed into a run."""

import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

from core import EvaluationSpec, Limits, TraitscopeError
from core.runs.pins import strings_under
from tests.cli.stopping import cancelled_after_one_user, stopped

SIMULATE = ("simulate", "--dataset", "small", "--users", 3, "--method", "recent", "--pages", 1)
EVALUATE = ("evaluate", "--dataset", "small", "--users", 3, "--runs", 1, "--tasks", "ranking")
FEW = {"users": 3, "runs": 1, "tasks": ["ranking"], "cohort": ["u1", "u2", "u3"]}
# Ways for rank.py to come by VALUE. Each is its first lines, its function's, and other files.
LAYOUTS = {
    "in the file": ("VALUE = {}", "", {}),
    "in a sibling": ("from helpers import VALUE", "", {"helpers.py": "VALUE = {}"}),
    "imported late": ("", "from helpers import VALUE", {"helpers.py": "VALUE = {}"}),
    "in a package": (
        "from parts.outer import VALUE",
        "",
        {"parts/outer.py": "from .inner import VALUE", "parts/inner.py": "VALUE = {}"},
    ),
    "on its own path": (
        "import sys\nsys.path.append(__file__.replace('rank.py', 'lib'))\nfrom far import VALUE",
        "",
        {"lib/far.py": "VALUE = {}"},
    ),
}
RANK = """{top}

def value(user):
    {inside}
    return VALUE

def rec(user, picks, count):
    return [f"unknown-{{value(user)}}", *(f"g{{n + 1}}" for n in range(count))]

def write(user, window):
    return f"Loves number {{value(user)}}"
"""


@pytest.fixture(autouse=True)
def folder(workspace, small, tmp_path, monkeypatch):
    workspace.datasets.install(small.folder, "small")
    monkeypatch.chdir(tmp_path)


def write_code(folder, value, layout="in the file", name="rank.py"):
    top, inside, others = LAYOUTS[layout]
    files = {name: RANK.format(top=top, inside=inside), **others}
    for file, text in files.items():
        Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, file).write_text(text.replace("VALUE = {}", f"VALUE = {value}"))


def traits(workspace, run_id):
    """By method, the texts of the profiles that functions wrote for the run."""
    found = {}
    for unit in workspace.runs.units(run_id).values():
        for profile in map(workspace.profiles.find, strings_under(unit, "profiles")):
            found.setdefault(profile.method, set()).update(t.text for t in profile.traits)
    return found


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arms_in_files_of_one_name_are_both_run(cli, layout):
    write_code("v1", 1, layout)
    write_code("v2", 2, layout)
    done = cli(*SIMULATE, "--arms", "v1/rank.py:rec,v2/rank.py:rec", "--json").json
    assert done["arms"] == {name: name for name in ("v1/rank.py:rec", "v2/rank.py:rec")}
    for n in (1, 2):
        assert any(f"v{n}/rank.py" in line and f"unknown-{n}" in line for line in done["notes"])


def test_methods_in_files_of_one_name_are_both_run(cli, workspace, monkeypatch):
    elsewhere = ModuleType("helpers")
    elsewhere.__file__, elsewhere.VALUE = str(Path("helpers.py").absolute()), 9
    monkeypatch.setitem(sys.modules, "helpers", elsewhere)
    for n in (1, 2):
        write_code(f"v{n}", n, "in a sibling", name="random.py")
    done = cli(*EVALUATE, "--methods", "v1/random.py:write,v2/random.py:write", "--json").json
    expected = {f"v{n}/random.py:write": {f"Loves number {n}"} for n in (1, 2)}
    assert traits(workspace, done["id"]) == expected
    assert sys.modules["helpers"] is elsewhere and hasattr(sys.modules["random"], "shuffle")


def test_functions_of_one_name_are_both_run_in_one_spec_or_two(workspace):
    def lover_of(genre):
        def lover(user, window):
            return f"Loves {genre}"

        return lover

    both = EvaluationSpec(methods=[lover_of("Horror"), lover_of("Racing")], **FEW)
    EvaluationSpec(methods=[lover_of("Puzzle")], **FEW)
    assert traits(workspace, workspace.run(both, "small").id) == {
        f"{__name__}:lover": {"Loves Horror"},
        f"{__name__}:lover#2": {"Loves Racing"},
    }


def test_ranking_files_of_one_name_are_labelled_by_their_folders(cli):
    for n in (1, 2):
        Path(f"runs/v{n}").mkdir(parents=True)
        rows = [f"u{user},g{item * n},{item}" for user in (1, 2, 3) for item in range(1, 20)]
        Path(f"runs/v{n}/top.csv").write_text("\n".join(["user,item,rank", *rows, "x,g1,1"]))
    arms = "runs/v1/top.csv,runs/v2/top.csv,runs/v2/top.csv"
    done = cli(*SIMULATE, "--arms", arms, "--json").json
    assert list(done["arms"].values()) == ["v1/top.csv", "v2/top.csv", "v2/top.csv (2)"]
    assert [line.partition(":")[0] for line in done["notes"][:2]] == ["v1/top.csv", "v2/top.csv"]
    assert f"--arms {arms} " in done["command"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edited_method_is_not_mixed_into_its_run(cli, workspace, layout):
    write_code("v1", 1, layout)
    run_id = stopped(cli, *EVALUATE, "--methods", "v1/rank.py:write")["id"]
    write_code("v1", 2, layout)
    refused = cli("runs", "resume", run_id)
    assert refused.code == 2 and "the code of 'v1/rank.py:write'" in refused.err
    assert traits(workspace, run_id) == {"v1/rank.py:write": {"Loves number 1"}}
    new = cli(*shlex.split(refused.err.partition("with: traitscope")[2]), "--json").json
    assert traits(workspace, new["id"]) == {"v1/rank.py:write": {"Loves number 2"}}


def test_an_edited_arm_resumes_only_once_it_is_put_back(cli):
    write_code("v1", 1)
    run_id = stopped(cli, *SIMULATE, "--arms", "v1/rank.py:rec,random")["id"]
    write_code("v1", 2)
    refused = cli("runs", "resume", run_id)
    assert refused.code == 2 and "the code of 'v1/rank.py:rec'" in refused.err
    write_code("v1", 1)
    Path("v1/unrelated.py").write_text("VALUE = 3")
    assert cli("runs", "resume", run_id, "--json").json["status"] == "finished"


@pytest.mark.parametrize("edit", ["GENRE = 'Racing'", "def phrase(): return 'Hates ' + GENRE"])
def test_a_notebooks_function_is_pinned_with_what_it_uses(workspace, edit):
    def mine(user, window):
        return notebook["phrase"]()

    notebook = {"__name__": "__main__"}
    exec("GENRE = 'Horror'\ndef phrase(): return 'Loves ' + GENRE", notebook)
    spec = EvaluationSpec(methods=[mine], **FEW)
    with cancelled_after_one_user():
        run_id = workspace.run(spec, "small", limits=Limits(concurrency=1)).id
    assert workspace.estimate_rest(run_id).most_calls == 0
    exec(edit, notebook)
    EvaluationSpec(methods=[mine], **FEW)
    with pytest.raises(TraitscopeError, match="has changed since it began"):
        workspace.resume(run_id)
