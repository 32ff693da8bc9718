"""A small clean log, and ways to write it and to look at what an import made of it."""

import csv
import io
import zipfile

HEADER = ["user_id", "item_id", "rating", "date", "title", "genres", "price"]
ROWS = [
    ["u1", "007", "4.5", "2020-01-15 10:00:00", "Café Noir", "Crime|Drama", "1204.5"],
    ["u1", "12", "3", "2020-02-03 10:30:00", "Red, Red Planet", "Sci-Fi", "9.99"],
    ["NA", "13", "5", "2020-02-03 11:00:00", 'The "Long" Road', "Drama", "15"],
    ["NA", "12", "1", "2020-03-04 09:00:00", "Red, Red Planet", "Sci-Fi", "9.99"],
    ["NA", "14", "2", "2020-07-24 19:00:00", "Blue Water", "Drama", "2500"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def changed(column, change):
    at = HEADER.index(column)
    return [HEADER, *([*row[:at], change(row[at]), *row[at + 1 :]] for row in ROWS)]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def events_of(dataset, user):
    history = dataset.history(user)
    return [*history.train, *history.held_out]


def item(dataset, id_):
    return dataset.items([id_])[id_]


def counted(dataset, words):
    """How many rows were changed for a reason with these words in it."""
    return sum(change.count for change in dataset.report.changes if words in change.reason)
