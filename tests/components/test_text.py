"""Text that is put on a page as Markdown."""

from components.common.text import plain


def test_an_option_can_be_copied_from_a_message():
    assert plain("Add --no-cap, or --split.") == r"Add `--no-cap`\, or `--split`\."


def test_nothing_else_becomes_code_or_markup():
    assert plain("`a` --b` *c*").replace("\u2060", "") == r"\`a\` \-\-b\` \*c\*"
