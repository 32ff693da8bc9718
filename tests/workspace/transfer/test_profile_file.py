import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.domain import EngineSpec, Policy, Profile, Trait, TraitscopeError
from core.workspace import Workspace
from core.workspace.storage.connection import Connection
from core.workspace.transfer.profile_file import ProfileEntry, read_profiles, write_profiles

[ONE] = write_profiles(
    [ProfileEntry(Profile("p", "007", "apg", "d", "e", (Trait("t1", "Likes tea"),)))]
)


@given(st.lists(st.text(), max_size=4), st.text())
def test_any_text_survives_the_file(texts, user):
    traits = tuple(Trait(f"t{n}", text, ("r1.1",), ("a",)) for n, text in enumerate(texts))
    policy = Policy("q", "p", "ranking", "e", (), {"s": ("t0",)}, (), (), (), ())
    entry = ProfileEntry(Profile("p", user, "apg", "d", "e", traits), (policy,))
    [text] = write_profiles([entry])
    assert len(text.splitlines()) == 1
    assert list(read_profiles([text], "f")) == [entry]


@pytest.mark.parametrize(
    "change", [{"text": "Likes jam"}, {"traits": [{"id": "t1", "text": "Likes jam"}]}]
)
def test_an_edited_line_becomes_a_new_version(change):
    [entry] = read_profiles([json.dumps(json.loads(ONE) | change)], "f")
    assert [trait.text for trait in entry.profile.traits] == ["Likes jam"]
    assert entry.profile.parent == "p" != entry.profile.id


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + ONE[:40], "Line 2 of f is not JSON"),
        (ONE + "[]", "Line 2 of f is not a Traitscope profile"),
        (ONE + ONE, "repeats user 007"),
        (json.dumps(json.loads(ONE) | {"version": 2}), "Upgrade"),
        (json.dumps(json.loads(ONE) | {"traits": 3}), "wrong 'profile.traits'"),
    ],
)
def test_a_bad_line_is_named(text, message):
    with pytest.raises(TraitscopeError, match=message):
        list(read_profiles(text.splitlines(), "f"))


@pytest.fixture
def run(workspace, small, cli):
    workspace.datasets.install(small.folder, "small")
    return lambda *words: cli("profiles", *words, "--dataset", "small")


def test_profiles_import_again_unchanged(run, workspace, small, tmp_path, monkeypatch):
    assert "--users N" in run("export").err
    agent = workspace.lab("small").profiler(EngineSpec()).cast("u1", "apg", "ranking")
    prompt = json.loads(run("export", "--format", "prompts").out)["system_prompt"]
    assert agent.persona.text in prompt
    file = tmp_path / "mine.jsonl"
    assert run("export", "--out", file, "--json").json["profiles"] == 1

    monkeypatch.setenv("TRAITSCOPE_HOME", str(tmp_path / "other"))
    other = Workspace()
    other.datasets.install(small.folder, "small")
    assert run("import", file, "--json").json["name"] == "mine"
    assert run("export", "--method", "mine").out == file.read_text()
    assert other.lab("small").profiler(EngineSpec()).cast("u1", "mine", "ranking") == agent
    listed = run("list", "--json").json["profiles"]
    assert [(row["method"], row["users"]) for row in listed] == [("apg", 1), ("mine", 1)]


def test_a_table_of_texts_becomes_a_set(run, workspace, small, tmp_path):
    file = tmp_path / "texts.csv"
    file.write_text(
        "User ID;Text\r\nu1;Loves Party. Hates Horror.\r\nnobody;Loves tea\r\n", "utf-8-sig"
    )
    assert "'nobody'" in run("import", file).err
    assert len(workspace.profiles.member(small.fingerprint, "texts", "u1").traits) == 2
    file.write_text("user,text\nu2,Loves Trivia\n")
    assert "--replace" in run("import", file).err
    assert "built-in" in run("import", file, "--name", "chance").err
    assert run("import", file, "--replace").code == 0
    assert list(workspace.profiles.members(small.fingerprint, "texts")) == ["u2"]
    assert run("import", tmp_path / "absent.csv").code == 2


def test_blank_texts_are_left_out_and_float_ids_are_understood(workspace, cli, tmp_path):
    log, file = tmp_path / "log.csv", tmp_path / "texts.csv"
    log.write_text("user,item\n" + "".join(f"{u},{i}\n" for u in (15, 16, 17) for i in "abc"))
    data = workspace.datasets.add(log, name="numbered")
    file.write_text('user,text\n15.0,Loves tea\n16.0,"  "\n17.0,-\n')
    assert "2 with a blank text" in cli("profiles", "import", file, "--dataset", "numbered").err
    assert list(workspace.profiles.members(data.fingerprint, "texts")) == ["15"]

    line = json.loads(cli("profiles", "export", "--method", "texts", "--dataset", "numbered").out)
    (edited := tmp_path / "edited.jsonl").write_text(json.dumps(line | {"text": " "}))
    assert "is blank" in cli("profiles", "import", edited).err


def test_a_set_four_times_the_size_takes_four_times_the_work(workspace, cli, tmp_path, monkeypatch):
    log = tmp_path / "log.csv"
    log.write_text("user,item\n" + "".join(f"u{u},{i}\n" for u in range(400) for i in "abc"))
    workspace.datasets.add(log, name="many")
    steps = []

    def counting(*arguments, **options):
        connection = Connection(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(1), 10)
        return connection

    def work(*words):
        steps.clear()
        assert cli("profiles", *words, "--dataset", "many").code == 0
        return len(steps)

    def round_trip(users):
        table, file = tmp_path / f"set{users}.csv", tmp_path / "out.jsonl"
        table.write_text("user,text\n" + "".join(f"u{u},Loves tea\n" for u in range(users)))
        return (
            work("import", table),
            work("export", "--method", table.stem, "--out", file),
            work("import", file, "--name", f"again{users}"),
        )

    monkeypatch.setattr("core.workspace.storage.database.Connection", counting)
    for few, many in zip(round_trip(100), round_trip(400), strict=True):
        assert few < many < 7 * few  # quadratic work would take 16 times as much


def test_a_file_saved_on_windows_imports(run, workspace, small, tmp_path):
    line = ONE.strip().replace("007", "u1").replace("Likes tea", "Loves 寿司")
    (file := tmp_path / "wide.jsonl").write_bytes(f"\r\n{line}\r\n".encode("utf-16"))
    assert run("import", file).code == 0
    [trait] = workspace.profiles.member(small.fingerprint, "wide", "u1").traits
    assert trait.text == "Loves 寿司"
