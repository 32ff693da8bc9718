"""From a DataFrame of events to agents that choose, rank and rate your own candidate items."""

import re
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import ValidationError

from ..datasets import Dataset, ImportOptions, import_log
from ..datasets.dataset import close_datasets
from ..domain import (
    FIELDS,
    Decision,
    EngineSpec,
    InvalidReply,
    Item,
    Persona,
    TraitscopeError,
    digest,
    from_json,
)
from ..engines import make_engine
from ..llm import Limits, ModelSession
from ..profiles.profiler import Profiler
from ..profiles.settings import ProfileSettings
from ..tasks import require_task, visible_fields

Candidates: TypeAlias = pd.DataFrame | Iterable[str | int | Item]

_ID_COLUMNS = ("item", "item_id", "id")


class Simulator:
    """Builds an agent for any user of one event log, without a workspace.

    `events` has the columns `user` and `item`, and any of `rating`, `time` and `review`. `items`
    has `item` and any of `title`, `categories`, `year`, `brand`, `price` and `description`.
    `split` is as for an import: by default, the latest 20% of each history is held out.
    """

    def __init__(
        self,
        events: pd.DataFrame | Dataset,
        items: pd.DataFrame | None = None,
        *,
        engine: str | EngineSpec = "embedded",
        settings: ProfileSettings | None = None,
        limits: Limits | None = None,
        split: str = "",
    ) -> None:
        if isinstance(events, Dataset):
            self.dataset = events
        else:
            frames = [events] if items is None else [events, items]
            folder = tempfile.mkdtemp(prefix="traitscope-")
            weakref.finalize(self, _remove_data, Path(folder))
            self.dataset = import_log(frames, Path(folder) / "data", ImportOptions(split=split))
        self.items = items
        spec = EngineSpec(engine) if isinstance(engine, str) else engine
        self.session = ModelSession(limits=limits)
        self.profiler = Profiler(
            self.dataset, make_engine(spec, self.dataset, self.session), settings
        )

    def agent(self, user: str | int, method: str = "apg") -> "SimulatedUser":
        """Build the agent that simulates `user`, with the profile that `method` makes."""
        return SimulatedUser(self, str(user), method)


class SimulatedUser:
    """One user's agent, which ranks, rates and chooses among the candidates that you give it.

    Candidates are a DataFrame like the table of items, ids from that table, or `Item`s. They may be
    new to the log. A model's unusable reply raises `InvalidReply`.
    """

    def __init__(self, simulator: Simulator, user: str, method: str) -> None:
        self._simulator = simulator  # keeps the data on disk for as long as the agent lives
        self._profiler = simulator.profiler
        self._method = method
        self.user = user
        self.profile = self._profiler.profile(user, method)

    @property
    def engine(self) -> str:
        """The name of the engine that makes the agent's decisions."""
        return self._profiler.engine.name

    @property
    def traits(self) -> list[str]:
        """The text of each trait in the profile."""
        return [trait.text for trait in self.profile.traits]

    def persona(self, task: str = "ranking") -> Persona:
        """Return what the agent is told in a task. The first call runs that task's probes."""
        return self._profiler.cast(self.user, self._method, task).persona

    def rank(self, candidates: Candidates) -> pd.DataFrame:
        """Return the candidates in order, best first, with their `rank` from 1."""
        table = _table(candidates)
        order = self.decide("ranking", table).items
        return _in_order(table, order).assign(rank=range(1, len(order) + 1))

    def rate(self, candidates: Candidates) -> pd.DataFrame:
        """Return the candidates as given, with a `predicted` rating on the log's scale."""
        table = _table(candidates)
        ratings = self.decide("rating", table).ratings
        return table.assign(predicted=[ratings[item] for item in _ids(table)])

    def choose(self, candidates: Candidates, picks: int = 1) -> pd.DataFrame:
        """Return the `picks` candidates that the user would take."""
        table = _table(candidates)
        return _in_order(table, self.decide("discrimination", table, picks).items)

    def decide(self, task: str, candidates: Candidates, picks: int = 1) -> Decision:
        """Return the whole decision in a task, with each step's output and reason."""
        dataset = self._profiler.dataset
        settings = self._profiler.settings
        asked = require_task(dataset, task, scored=False)
        items = _items(_table(candidates), dataset, self._simulator.items)
        if asked.output == "set" and not 0 < picks <= len(items):
            raise TraitscopeError(f"Cannot pick {picks} of {len(items)} candidates.")
        shown = visible_fields(dataset, task, settings.fields, settings.hide_titles)
        key = digest(settings.seed, task, sorted(item.id for item in items))
        question = asked.question((i.showing(shown) for i in items), key, picks, dataset.scale)
        decision = self._profiler.engine.decide(self.persona(task), question)
        if decision.invalid:
            raise InvalidReply(decision.invalid, decision.calls)
        return decision


def _remove_data(folder: Path) -> None:
    """Delete an imported log. It is closed first, because Windows cannot delete a mapped file."""
    close_datasets(folder)
    shutil.rmtree(folder, ignore_errors=True)


def _table(candidates: Candidates) -> pd.DataFrame:
    if isinstance(candidates, pd.DataFrame):
        return candidates
    if isinstance(candidates, str):
        raise TraitscopeError("Give the candidates as a DataFrame or a list, not as one string.")
    rows: list[dict[str, Any]] = []
    for candidate in candidates:
        if isinstance(candidate, Item):
            fields = {name: getattr(candidate, name) for name in FIELDS}
            rows.append({"item": candidate.id, **fields})
        else:
            rows.append({"item": candidate})
    return pd.DataFrame(rows, columns=None if rows else ["item"])


def _ids(table: pd.DataFrame) -> list[str]:
    """Return the candidates' ids, or their titles if the table has no column of ids."""
    column = next((name for name in (*_ID_COLUMNS, "title") if name in table), None)
    if column is None:
        raise TraitscopeError(
            "The candidates need a column named item or title. "
            f"They have: {', '.join(map(str, table.columns))}."
        )
    ids = [str(value) for value in table[column]]
    if not ids:
        raise TraitscopeError("There are no candidates to decide on.")
    [(commonest, times)] = Counter(ids).most_common(1)
    if times > 1:
        raise TraitscopeError(f"The candidate '{commonest}' is listed {times} times.")
    return ids


def _in_order(table: pd.DataFrame, ids: Iterable[str]) -> pd.DataFrame:
    rows = {item: row for row, item in enumerate(_ids(table))}
    return table.iloc[[rows[item] for item in ids]].reset_index(drop=True)


def _items(table: pd.DataFrame, dataset: Dataset, catalogue: pd.DataFrame | None) -> list[Item]:
    """Make each candidate an `Item`: the log's own, overridden by the fields given in `table`."""
    ids = _ids(table)
    known = dataset.items(ids)
    unused = _rows(catalogue, set(ids) - known.keys())
    items = []
    for item, row in zip(ids, table.to_dict("records"), strict=True):
        given = _fields(unused.get(item, {})) | _fields(row)
        if item not in known and not given:
            raise TraitscopeError(
                f"The candidate '{item}' is not in the log, so it needs a title or other fields."
            )
        try:
            checked = from_json(Item, {"id": item, **given})
        except ValidationError as error:
            first = error.errors()[0]
            raise TraitscopeError(
                f"The candidate '{item}' has a wrong {first['loc'][0]}: {first['msg']}."
            ) from None
        items.append(replace(known.get(item, checked), **{n: getattr(checked, n) for n in given}))
    return items


def _rows(catalogue: pd.DataFrame | None, ids: set[str]) -> dict[str, Mapping[Any, Any]]:
    """Look items up in the caller's own table. A dataset keeps only those that have an event."""
    if catalogue is None or not ids:
        return {}
    column = next((name for name in _ID_COLUMNS if name in catalogue), None)
    if column is None:
        return {}
    found = catalogue[catalogue[column].astype(str).isin(ids)]
    return {str(row[column]): row for row in found.to_dict("records")}


def _fields(row: Mapping[Any, Any]) -> dict[str, Any]:
    """Read a row's item fields, leaving out the empty ones."""
    given = {}
    for name in FIELDS:
        value = row.get(name)
        if pd.api.types.is_list_like(value):
            value = list(value) or None  # type: ignore[arg-type]
        elif pd.isna(value) or value == "":
            value = None
        elif name == "categories":
            value = [part for part in re.split(r"\s*[|;]\s*", str(value).strip()) if part]
        elif name in ("title", "brand", "description"):
            value = str(value)
        if value is not None:
            given[name] = value
    return given
