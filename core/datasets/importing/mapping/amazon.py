"""Amazon Reviews 2023, 2018 and 2014, with their product files."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ....domain import CONTENT_FIELDS, Scale
from ...formats.json_lines import JsonLines
from ...formats.table import Batch
from .table_plan import Plan, TableMapping

_PRODUCTS_2023 = {
    "categories": ("categories", "main_category"),
    "year": ("details.Publication date", "details.Release date", "details.Publisher"),
    "brand": ("author.name", "details.Brand", "store"),
    "price": ("price",),
    "description": ("description", "features"),
}
_PRODUCTS_BEFORE = {
    "categories": ("categories", "category", "main_cat"),
    "brand": ("brand",),
    "price": ("price",),
    "description": ("description", "feature"),
}
# "Ann Lee (Author), Bo Ek (Editor)  Format: Paperback" and "Visit Amazon's Ann Lee Page".
_BYLINE = (
    (r"(?s)\s*(\((Author|Editor|Artist|Actor|Director|Illustrator|Narrator)\b|Format: ).*$", ""),
    (r"^Visit Amazon's (.*) Page$", r"\1"),
    (r"^by\s+", ""),
)


def refine(plan: Plan, told: Mapping[str, str]) -> None:
    """Adjust a plan for Amazon's reviews, if that is what the files are."""
    events = plan.events[0].table
    if events.column("parent_asin") and events.column("user_id"):
        plan.format = "Amazon Reviews 2023"
        products = _PRODUCTS_2023
    elif events.column("reviewerID") and events.column("asin"):
        plan.format = "Amazon Reviews 2018 or 2014"
        products = _PRODUCTS_BEFORE
    else:
        return
    plan.scale = Scale(1.0, 5.0, 1.0)
    plan.description = f"Product reviews from Amazon{_department(events.name)}."
    for mapping in plan.events:
        # A review's `title` is its headline.
        if events.column("text") or events.column("reviewText"):
            for role in set(CONTENT_FIELDS) - set(told):
                mapping.columns.pop(role, None)
    for mapping in plan.items:
        _read_products(mapping, products, told)


def _read_products(
    mapping: TableMapping, products: Mapping[str, tuple[str, ...]], told: Mapping[str, str]
) -> None:
    table = mapping.table
    for role, names in {"title": ("title",), **products}.items():
        if isinstance(table, JsonLines):
            table.expect(*names)
        if role not in told and (found := tuple(filter(None, map(table.column, names)))):
            mapping.columns[role] = found
    mapping.adjust = _tidy_products


def _tidy_products(batch: Batch) -> Batch:
    batch = dict(batch)
    if "brand" in batch:
        for pattern, replacement in _BYLINE:
            batch["brand"] = pc.replace_substring_regex(batch["brand"], pattern, replacement)
    # The 2018 crawl left pieces of web pages in titles and prices; a publisher may have no date.
    for role, junk in (("title", r"getTime\(|^<span"), ("price", r"[{<]"), ("year", r"^\D*$")):
        if role in batch:
            empty = pa.scalar("", pa.string())
            batch[role] = pc.if_else(
                pc.match_substring_regex(batch[role], junk), empty, batch[role]
            )
    return batch


def _department(file_name: str) -> str:
    match = re.fullmatch(
        r"(?:.*/)?(?:reviews_)?([A-Z][a-zA-Z_]+?)(?:_5)?\.jsonl?(?:\.gz)?", file_name
    )
    return f", in {match[1].replace('_', ' ')}" if match else ""
