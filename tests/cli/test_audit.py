from core.workspace.transfer.profiles import import_profiles
from tests.doubles.judges import objecting
from tests.doubles.server import Say, ScriptedServer


def test_the_table_and_the_json_tell_the_same(workspace, small, tmp_path, cli):
    workspace.datasets.install(small.folder, "small")
    (tmp_path / "mine.csv").write_text("user,text\nu1,Is probably a teenager.\n")
    import_profiles(workspace, tmp_path / "mine.csv", "mine", "small")
    command = ("audit", "--dataset", "small", "--method", "mine", "--tasks", "ranking")
    found = cli(*command, "--json").json
    assert found["traits"][0]["flags"][0]["check"] == "sensitive"
    printed = " ".join(cli(*command).out.split())
    assert found["verdict"] in printed
    assert "“Too common” was not checked: it needs at least ten profiles." in printed


def test_a_judge_is_estimated_first_and_named(workspace, small, cli):
    workspace.datasets.install(small.folder, "small")
    with ScriptedServer() as server:
        server.rule = objecting
        command = ("audit", "--dataset", "small", "--users", "2", "--tasks", "ranking")
        command += ("--seeds", "0", "--judge", "compatible:scripted", "--base-url", server.url)
        assert "2 model calls" in cli(*command, "--dry-run").out
        assert not server.requests
        printed = " ".join(cli(*command, "--yes").out.split())
    assert "The judge, compatible:scripted, read 2 of the 2 profiles." in printed


def test_a_judge_with_no_usable_reply_leaves_the_audit_unfinished(workspace, small, cli):
    workspace.datasets.install(small.folder, "small")
    with ScriptedServer() as server:
        server.rule = lambda seen: Say("junk")
        command = ("audit", "--dataset", "small", "--users", "2", "--tasks", "ranking", "--yes")
        command += ("--seeds", "0", "--judge", "compatible:scripted", "--base-url", server.url)
        done = cli(*command, "--json")
        assert done.code == 1 and "from compatible:scripted was unusable" in done.err
        server.rule = objecting
        resumed = cli("runs", "resume", done.json["id"], "--yes", "--json")
    assert resumed.code == 0 and resumed.json["results"][0]["invalid"] == 0
