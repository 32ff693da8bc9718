"""What an import did to its input: every row dropped, merged or repaired, by reason."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from ..domain import Advice, Json, Remedy

Action = Literal["dropped", "merged", "repaired"]
_EXAMPLE_LENGTH = 160
_NAMES_SHOWN = 12


@dataclass(slots=True)
class Change:
    """A number of rows of events or of items that met the same fate for the same reason."""

    action: Action
    table: str
    reason: str
    count: int
    example: str

    @property
    def sentence(self) -> str:
        rows = self.table if self.count != 1 else self.table.removesuffix("s")
        return (
            f"{self.action.capitalize()} {self.count:,} {rows}: {self.reason} "
            f"(for example {self.example})."
        )


@dataclass(slots=True)
class ImportReport:
    """Changes to rows, and remarks on how the input as a whole was understood."""

    changes: list[Change] = field(default_factory=list)
    advice: list[Advice] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the column that each role came from
    unused: dict[str, list[str]] = field(default_factory=dict)  # columns, by table
    rows_read: int | None = None  # of events; not known for a dataset from an earlier version

    def count(self, action: Action, table: str, reason: str, count: int, example: str) -> None:
        """Add to the tally for a reason. The first example given is the one kept."""
        if not count:
            return
        for change in self.changes:
            if (change.action, change.table, change.reason) == (action, table, reason):
                change.count += int(count)
                return
        example = " ".join(example.split())
        if len(example) > _EXAMPLE_LENGTH:
            example = example[:_EXAMPLE_LENGTH] + "…"
        self.changes.append(Change(action, table, reason, int(count), example))

    def remark(self, text: str, *remedies: Remedy) -> None:
        """Note something once, with any options that would change it."""
        if (advice := Advice(text, remedies)) not in self.advice:
            self.advice.append(advice)

    @property
    def remarks(self) -> list[str]:
        """The advice in the words of the command line."""
        return list(map(str, self.advice))

    @property
    def warnings(self) -> list[str]:
        return [*self.remarks, *(change.sentence for change in self.changes)]

    @property
    def rows(self) -> dict[str, int] | None:
        """The rows of events that were read, and how many were dropped, merged and kept."""
        if self.rows_read is None:
            return None
        cuts = {
            action: sum(c.count for c in self.changes if (c.action, c.table) == (action, "events"))
            for action in ("dropped", "merged")
        }
        return {"read": self.rows_read, **cuts, "kept": self.rows_read - sum(cuts.values())}

    @property
    def balance(self) -> str:
        """Such as "600 read = 290 kept + 300 dropped + 10 merged"."""
        rows = self.rows
        if not rows:
            return ""
        parts = (f"{rows[fate]:,} {fate}" for fate in ("kept", "dropped", "merged") if rows[fate])
        if rows["kept"] == rows["read"]:
            return f"{rows['read']:,} read, all kept"
        return f"{rows['read']:,} read = {' + '.join(parts)}"

    @property
    def unused_text(self) -> str:
        return "; ".join(
            f"{names_text(names, 40)} ({table})" for table, names in self.unused.items()
        )

    def to_json(self) -> Json:
        body = asdict(self)
        advice = body.pop("advice")
        body["remarks"] = [one["text"] for one in advice]
        body["remedies"] = [list(one["remedies"]) for one in advice]
        return body

    @classmethod
    def from_json(cls, body: Json) -> "ImportReport":
        changes = [Change(**change) for change in body["changes"]]
        columns = dict(body.get("columns", {}))
        unused = dict(body.get("unused", {}))
        remedies = body.get("remedies") or [[] for _ in body["remarks"]]
        advice = [
            Advice(text, tuple(Remedy(**remedy) for remedy in own))
            for text, own in zip(body["remarks"], remedies, strict=True)
        ]
        return cls(changes, advice, columns, unused, body.get("rows_read"))


@dataclass(slots=True)
class Tally:
    """A report, as the reader of one file sees it.

    Examples give a place and never a whole row, which might hold demographics.
    """

    report: ImportReport
    table: str
    source: str
    n_dropped: int = 0
    n_unreadable: int = 0
    first_unreadable: str = ""

    def count(self, action: Action, reason: str, count: int, where: str = "") -> None:
        example = f"{where} of {self.source}" if where else f"in {self.source}"
        self.n_dropped += int(count) * (action == "dropped")
        self.report.count(action, self.table, reason, count, example)

    def unreadable(self, reason: str, where: str) -> None:
        self.count("dropped", reason, 1, where)
        self.n_unreadable += 1
        self.first_unreadable = self.first_unreadable or f"{where} has {reason}"

    def remark(self, text: str, *remedies: Remedy) -> None:
        self.report.remark(text, *remedies)


def names_text(names: list[str], most: int = _NAMES_SHOWN) -> str:
    """List names from a user's file. Long ones are cut, and those past `most` only counted."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:60] for name in names[:most]) + more
