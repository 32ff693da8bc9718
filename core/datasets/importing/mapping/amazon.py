"""Amazon Reviews 2023, 2018 and 2014, with their product files."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ...formats.table import Batch

PRODUCTS_2023 = {
    "title": ("title",),
    "categories": ("categories", "main_category"),
    "year": ("details.Publication date", "details.Release date", "details.Publisher"),
    "brand": ("author.name", "details.Brand", "store"),
    "price": ("price",),
    "description": ("description", "features"),
}
PRODUCTS_BEFORE = {
    "title": ("title",),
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


def tidy_products(batch: Batch) -> Batch:
    """Take the bylines out of brands, and pieces of web pages out of other fields."""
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


def describe(file_name: str) -> str:
    """Describe a file of reviews, whose name may give their department."""
    match = re.fullmatch(
        r"(?:.*/)?(?:reviews_)?([A-Z][a-zA-Z_]+?)(?:_5)?\.jsonl?(?:\.gz)?", file_name
    )
    department = f", in {match[1].replace('_', ' ')}" if match else ""
    return f"Product reviews from Amazon{department}."
