"""What data do I have? The chosen dataset's card, and the ways to bring in another."""

from components.common.text import header
from components.data.card import card
from components.data.download import download_view
from components.data.importing import import_view
from components.data.manage import manage
from components.shell import choices
from components.shell.address import view_switch
from components.shell.router import route

_VIEWS = {"card": "This dataset", "import": "Import your own", "download": "Download"}


def render() -> None:
    """Draw the Data page."""
    chosen = choices.current()
    header("What data do I have?", f"Chosen: {chosen.dataset.name} · {chosen.dataset.source}")
    view = view_switch("view", list(_VIEWS), _VIEWS.__getitem__)
    if view == "import":
        import_view(chosen.workspace)
    elif view == "download":
        download_view(chosen.workspace)
    else:
        card(chosen.dataset, beside=lambda: manage(chosen.workspace, chosen.dataset))


if __name__ == "__main__":
    route()
