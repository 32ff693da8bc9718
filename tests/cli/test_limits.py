"""Method files and arms beyond the stated limits are refused before they take much memory."""

import tracemalloc

import pytest

from core import SimulationSpec, TraitscopeError

LONG = "x" * 30_000
TOO_MUCH = "2,000,000 characters"
TEMPLATES = {
    "a long chain": ('{{ "abc"' + '|map("upper")' * 400 + "|join }}", "at most 100 filters"),
    "a chain over a long text": ("{{ s" + '|map("upper")' * 40 + "|list|length }}", TOO_MUCH),
    "a long default": ('{{ s|map(attribute="no", default=s)|list|length }}', TOO_MUCH),
    "a constant default": (
        f'{{{{ "{LONG}"|map(attribute="no", default="{LONG}")|join }}}}',
        TOO_MUCH,
    ),
    "maps of maps": ('{{ [s]|map("map", attribute="no", default=s)|map("list")|list }}', TOO_MUCH),
    "a search for each element": ('{{ s|reject("in", s|list)|list }}', TOO_MUCH),
    "many sort keys": ('{{ s|sort(attribute="' + "0," * 10_000 + '0")|length }}', TOO_MUCH),
    "a long list": ("{{ [" + "1," * 6_000 + "]|length }}", "at most 5,000 names"),
    "stripping": ("{{ s.strip(s) }}", TOO_MUCH),
    "trimming": ("{{ s|trim(s) }}", TOO_MUCH),
    "a repeated constant": ('{{ "x" * 500000000 }}', "repeat or pad"),
}


def method_file(folder, template):
    blocks = '{% block system %}{% set s = "' + LONG + '" %}' + template + "{% endblock %}"
    blocks += "{% block user %}Go.{% endblock %}"
    text = f"name = 'big'\nbased_on = 'apg'\n[prompts]\nperturb = '''{blocks}'''\n"
    (folder / "big.toml").write_text(text)
    return folder / "big.toml"


@pytest.fixture
def quick(workspace, small, monkeypatch):
    workspace.datasets.install(small.folder, "small")
    monkeypatch.setattr("core.workspace.methods._TRIED_ON", "small")


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_that_does_too_much_is_refused(cli, quick, tmp_path, name):
    template, message = TEMPLATES[name]
    fair = '{{ ["b", "a", ""]|select|map("upper")|map("trim")|unique|sort|join(", ") }}'
    assert cli("methods", "add", method_file(tmp_path, fair)).code == 0
    tracemalloc.start()
    try:
        refused = cli("methods", "add", method_file(tmp_path, template))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert refused.code == 2 and message in refused.err and len(refused.err) < 2000
    assert peak < 50e6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 100_001, "at most 100,000 characters"),
        ("#" * 1_000_000, "at most 100,000 characters"),
        ("a." * 5_000 + "a = 1", "nested too deeply"),
        ("a = " + "[" * 40_000, "nested too deeply"),
    ],
    ids=["long", "very long", "dotted key", "lists"],
)
def test_an_outsize_method_file_is_refused(cli, tmp_path, text, message):
    (tmp_path / "big.toml").write_text(text)
    refused = cli("methods", "add", tmp_path / "big.toml")
    assert refused.code == 2 and message in refused.err


def test_more_than_fifty_arms_are_refused_however_they_are_given(
    cli, workspace, small, quick, tmp_path
):
    item = small.sample[0].id

    def file_of(count):
        rows = [f"u1,{item},1,arm{n}" for n in range(count)]
        (tmp_path / f"{count}.csv").write_text("\n".join(["user,item,rank,arm", *rows]))
        return tmp_path / f"{count}.csv"

    command = ("simulate", "--dataset", "small", "--users", 1, "--dry-run", "--arms")
    for arms, count in (
        (file_of(500), 500),
        (f"{file_of(30)},{file_of(25)}", 55),
        (",".join(["random"] * 51), 51),
    ):
        refused = cli(*command, arms)
        assert refused.code == 2
        assert f"has {count} arms, and a test can compare at most 50" in refused.err
    assert cli(*command, file_of(50)).code == 0
    with pytest.raises(TraitscopeError, match="at most 50"):
        workspace.run(SimulationSpec(arms=["random"] * 500), "small")
