"""Saving a named method."""

from core.domain.engines import PROMPT_VERSIONS


def test_a_file_that_names_no_prompts_version_is_compared_on_todays(cli, tmp_path):
    prompt = "{% block system %}Negate.{% endblock %}{% block user %}Go.{% endblock %}"
    text = f"name = 'terse'\nbased_on = 'apg'\n[prompts]\nperturb = '{prompt}'\n"
    (tmp_path / "terse.toml").write_text(text)
    added = cli("methods", "add", tmp_path / "terse.toml")
    assert added.code == 0 and "For a fair comparison" not in added.err
    saved = cli("methods", "show", "terse").out
    assert saved == f"prompts_version = {PROMPT_VERSIONS[-1]}\n{text}"
