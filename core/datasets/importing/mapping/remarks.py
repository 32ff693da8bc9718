"""What a person should know of a plan: the guesses that might have gone another way."""

from collections.abc import Iterator, Mapping

from ....domain import CONTENT_FIELDS, Advice, Remedy
from ....domain.wording import listed
from ...formats.table import key
from ...report import names_text
from ...tables import sample
from ...tables.shapes.reshaped import view_remarks
from . import by_values, signals, undoing
from .event_roles import EVENT_ROLES, ROLE_NAMED
from .layouts import is_export
from .one_person import ONE_PERSON
from .table_plan import Plan, TableMapping

_TO_CHANGE = "To change that"


def on_layout(plan: Plan, best: TableMapping, told: Mapping[str, str]) -> Iterator[Advice]:
    """Remark on how the tables were understood, and on those that were not used."""
    for role, (name, *_) in best.columns.items():
        if role not in told and f"{name} (2)" in best.table.columns:
            yield Advice(
                f"Two columns are named '{name}'. The first was used; the other is '{name} (2)'."
            )
    for mapping in (best, *plan.items):
        yield from map(Advice, view_remarks(mapping.table))
        guessed = [role for role in mapping.columns if role not in told]
        if not mapping.table.headed and guessed and (mapping.is_log or mapping is not best):
            roles = ", ".join(f"{role}={mapping.spelled(role)}" for role in _in_order(mapping))
            yield Advice.of(
                f"{mapping.table.name} has no header, so its columns were taken as {roles}.",
                Remedy.columns("If that is wrong"),
            )
    if best.one_person and "user" not in told:
        yield Advice(
            f"No column names a user, so all events are one person's, called '{ONE_PERSON}'."
        )
    if len(plan.events) > 1:
        names = names_text([mapping.table.name for mapping in plan.events])
        yield Advice(f"The events of {names} were joined into one log.")
    if plan.others:
        yield Advice(
            f"Not used: {names_text([table.name for table in plan.others])}. A table of items "
            "needs the item's id (the role item_key) and a field such as the title."
        )


def on_rivals(plan: Plan, best: TableMapping, told: Mapping[str, str]) -> Iterator[Advice]:
    """Name the runners-up for each role."""
    if not best.is_log:
        return
    exported = is_export(best.table)
    for mapping in (best, *plan.items):
        for role in ("time", "year") if exported else (*EVENT_ROLES, *CONTENT_FIELDS):
            if role in mapping.columns and role not in told:
                yield from _rivals(mapping, role, _runners_up(mapping, role))
    if "time" not in {*best.columns, *told}:
        yield from _on_dates(best)
    if "rating" not in {*best.columns, *told} and "amount" not in told:
        yield from _on_small_numbers(best)
    for name, status in undoing.overruled(best):
        yield Advice(
            f"Some rows have a date in '{name}', though '{status}' does not say so. They were "
            f"kept as choices. To leave them out, correct their '{status}'."
        )
    for name in signals.coded_kinds(best):
        yield Advice(
            f"The column '{name}' holds numbers whose meaning is not known, so every row counts "
            "alike. To use it, write words such as view, cart, purchase or return in their place."
        )
    if best.spare_time:
        yield Advice.of(
            f"'{best.spelled('time')}' was taken as the time, and '{best.spare_time}' where that "
            "is empty.",
            Remedy.columns("To use only the second", time=best.spare_time),
        )
    quantities = [name for name, check in best.checks.items() if check == "quantity"]
    others = [*signals.amounts(best), *quantities]
    feedback = next((role for role in ("rating", "amount", "kind") if role in best.columns), "")
    if feedback and others and not exported and "amount" not in told:
        yield Advice.of(
            f"'{best.spelled(feedback)}' was taken as the feedback, rather than {_quoted(others)}.",
            Remedy.columns(_TO_CHANGE, amount=others[0]),
        )


def _runners_up(mapping: TableMapping, role: str) -> list[str]:
    table = mapping.table
    free = mapping.free
    names = [
        n for n in ROLE_NAMED[role].candidates(table, free, mapping.columns) if key(n) != "name"
    ]
    names += by_values.possible_times(mapping) if role == "time" else []
    return [name for name in dict.fromkeys(names) if len(sample.filled(table, name))]


def _rivals(mapping: TableMapping, role: str, others: list[str]) -> Iterator[Advice]:
    if not others:
        return
    taken = f"'{mapping.spelled(role)}' was taken as the {role}, rather than {_quoted(others)}."
    if role == "time" and by_values.names_another_day(others[0]):
        yield Advice(taken)
    else:
        yield Advice.of(taken, Remedy.columns(_TO_CHANGE, **{role: others[0]}))


def _on_dates(mapping: TableMapping) -> Iterator[Advice]:
    if not (names := by_values.possible_times(mapping)):
        return
    found = f"There are dates in {_quoted(names, 'and')}"
    if by_values.is_another_day(mapping, names[0]):
        yield Advice(f"{found}, but they do not seem to be the events' times.")
    else:
        when = f"If '{names[0]}' holds the events' times"
        yield Advice.of(f"{found}.", Remedy.columns(when, time=names[0]))


def _on_small_numbers(mapping: TableMapping) -> Iterator[Advice]:
    if names := by_values.possible_ratings(mapping):
        yield Advice.of(
            f"There are small numbers in {_quoted(names, 'and')}.",
            Remedy.columns(f"If '{names[0]}' holds the users' ratings", rating=names[0]),
        )


def _in_order(mapping: TableMapping) -> list[str]:
    return sorted(
        mapping.columns, key=lambda role: mapping.table.columns.index(mapping.columns[role][0])
    )


def _quoted(names: list[str], conjunction: str = "or") -> str:
    return listed((f"'{name}'" for name in names), conjunction)
