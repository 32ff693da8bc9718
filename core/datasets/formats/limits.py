"""What an import refuses, or cuts short. docs/data.md lists the same figures."""

MB = 1_000_000

FILES = 10_000
COLUMNS = 10_000
EVENTS = 200_000_000
ID_LENGTH = 256
NUMBER = 1e12
# Text logs shrink 3 to 30 times; deflate can reach 1,000.
EXPANSION = 200
EXPANSION_GRACE = 32 * MB
# Workbooks, JSON documents, compressed Parquet files and single lines are held in memory.
WHOLE_FILE_BYTES = 500 * MB
SHEET_CELLS = 50_000_000

TEXT_LENGTHS = {"title": 1_000, "brand": 200, "description": 4_000, "review": 10_000}
CATEGORIES = 50
