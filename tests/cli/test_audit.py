from core.workspace.transfer.profiles import import_profiles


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
