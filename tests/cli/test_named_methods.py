"""Saving a named method."""

from core.domain import digest
from core.workspace.storage import upgrades


def test_an_unedited_copy_of_a_retired_prompt_gives_way_to_todays(cli, tmp_path, monkeypatch):
    retired = "{% macro dataset(data) %}An earlier wording.{% endmacro %}"
    monkeypatch.setattr(upgrades, "_RETIRED_PROMPTS", {digest(retired)})
    own = "{% block system %}Negate.{% endblock %}{% block user %}Go.{% endblock %}"
    lines = ["name = 'terse'", "based_on = 'apg'", "prompts_version = 2", "[prompts]"]
    lines += [f"perturb = '''{own}'''", f"shared = '''{retired}'''"]
    (tmp_path / "terse.toml").write_text("\n".join(lines))
    added = cli("methods", "add", tmp_path / "terse.toml", "--json")
    assert added.json["changes"] == ["the perturb prompt"]
    saved = cli("methods", "show", "terse").out
    assert own in saved
    assert "Describe taste, never the person" in saved
