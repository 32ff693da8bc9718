"""`traitscope concept`: who would choose items that the log lacks."""

from pathlib import Path
from typing import Any

from ...domain import Json
from ...experiments.concept.item_file import read_items
from ...experiments.concept.spec import ConceptSpec
from ..options import Encoding, taking
from ..settings import options_of_spec
from ..starting import start_run


@taking(options_of_spec(ConceptSpec))
def concept(encoding: Encoding = "", **given: Any) -> None:
    """Offer new items to a cohort's agents, and say which segments choose them."""

    def with_items(values: Json, *_: object) -> ConceptSpec:
        items = read_items(Path(values["file"]), encoding=encoding)
        return ConceptSpec(items=items, **values)

    start_run(ConceptSpec, given, with_items)
