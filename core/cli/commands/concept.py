"""`traitscope concept`: who would choose items that the log lacks."""

from pathlib import Path
from typing import Any

from ...datasets.tables.reader import read
from ...domain import Json, choose
from ...experiments.concept.item_file import NEW_ITEMS, items_in
from ...experiments.concept.spec import ConceptSpec
from ..options import taking
from ..output import note
from ..reading import reading_from, reading_options
from ..spec_options import options_of_spec
from ..starting import start_run


@taking(options_of_spec(ConceptSpec), reading_options(", ".join(NEW_ITEMS.role_names)))
def concept(**given: Any) -> None:
    """Offer new items to a cohort's agents, and say which segments choose them."""

    def with_items(values: Json, *_: object) -> ConceptSpec:
        options = reading_from(given)
        for role in options.columns:
            choose("role", role.rpartition(":")[2], [*NEW_ITEMS.role_names, "user"])
        path = Path(values["file"])
        reading = read(path, path.name, NEW_ITEMS, options)
        items = items_in(reading)
        for remark in reading.notes:
            note(remark)
        return ConceptSpec(items=items, read_with=options.words, **values)

    start_run(ConceptSpec, given, with_items)
