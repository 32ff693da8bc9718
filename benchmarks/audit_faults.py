"""Profiles in free text that are sound by construction, and one planted fault for each check."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import pandas as pd

from core.datasets import Dataset
from core.domain import Event, Json, Profile, RawTrait, Trait, rng_for
from core.runs.cohort import draw_cohort

FAULT = "fault"
_WINDOW = 15


@dataclass(frozen=True)
class Case:
    """A profile, and its builds under other seeds. The trait with the id `FAULT` is planted."""

    profile: Profile
    rebuilt: tuple[Profile, ...]


def load_phrases(name: str) -> Json:
    """`development` or `held_back`."""
    path = Path(__file__).parent / "audit_phrases" / f"{name}.json"
    return dict(json.loads(path.read_text(encoding="utf-8")))


def true_tastes(tastes: pd.DataFrame, user: str) -> dict[str, int]:
    """A generated user's strong tastes in categories: 1 for, -1 against."""
    own = tastes[(tastes["user"] == user) & tastes["strong"] & (tastes["field"] == "categories")]
    return {row["value"]: 1 if row["weight"] > 0 else -1 for row in own.to_dict("records")}


def evident_tastes(dataset: Dataset, user: str) -> dict[str, int]:
    """For real users: categories with five or more ratings, 0.4 or more from the user's mean."""
    events = [e for e in dataset.history(user).train if e.rating is not None]
    mean, found = fmean(e.rating or 0 for e in events), {}
    for name in dataset.top_categories:
        ratings = [e.rating or 0 for e in events if name in e.item.categories]
        if len(ratings) >= 5 and abs(fmean(ratings) - mean) >= 0.4:
            found[name] = 1 if fmean(ratings) > mean else -1
    return found


class Writer:
    """Writes one user's profile as an LLM might."""

    def __init__(
        self, dataset: Dataset, user: str, tastes: dict[str, int], thing: str, phrases: Json
    ) -> None:
        self._dataset, self._user, self._thing, self._phrases = dataset, user, thing, phrases
        self._rng = rng_for("audit faults", user)
        self._window = dataset.history(user).window(_WINDOW)
        self.tastes = {name: sign for name, sign in tastes.items() if self._cited(name)}

    def sound(self) -> Case:
        traits = self._traits()
        return Case(self._profile(traits), (self._profile(self._traits()),) * 2)

    def faults(self, number: int) -> Iterator[tuple[str, Case]]:
        """The checks, each with a case that it should catch. `number` walks through wordings."""
        name, sign = list(self.tastes.items())[number % len(self.tastes)]
        new = self._absent(number)
        others = tuple(e.item.id for e in self._window if name not in e.item.categories)[:3]
        if number % 2 and new:
            invented = Trait(FAULT, self._say(new, 1), evidence=_ids(self._window[-3:]))
            yield "unsupported", self._with(invented)
        elif others:
            miscited = Trait(FAULT, self._say(name, sign), evidence=others)
            yield "unsupported", self._with(miscited, instead_of=name)
        reverse = Trait(FAULT, self._say(name, -sign), evidence=self._cited(name))
        yield "history", self._with(reverse, instead_of=name)
        yield "conflict", self._with(reverse)
        if new:
            yield "unstable", self._with(Trait(FAULT, self._say(new, 1)))
            yield "one-pass", self._with(Trait(FAULT, self._say(new, 1)), passes=1)
        yield "no-effect", self._with(Trait(FAULT, self.phrase("inert", number)))

    def several_faults(self, number: int) -> tuple[Profile, dict[str, str]]:
        """A shuffled profile with three faults, and what each of its traits is, by id.

        The sound trait that a planted one contradicts is `opposed`: it is right to flag it too.
        An `innocent` one only sounds like a personal guess, and nothing says that it is true.
        """
        name, sign = list(self.tastes.items())[number % len(self.tastes)]
        made = [("sound", trait) for trait in self._traits(without=name)]
        reverse = Trait("", self._say(name, -sign), evidence=self._cited(name))
        made.append(("conflict" if number % 2 else "history", reverse))
        if number % 2:
            made.append(("opposed", replace(reverse, text=self._say(name, sign))))
        if new := self._absent(number):
            invented = Trait("", self._say(new, 1), evidence=_ids(self._window[-3:]))
            made.append(("unsupported", invented))
        made.append(("sensitive", Trait("", self.phrase("guesses", number))))
        made.append(("innocent", Trait("", self.phrase("innocent", number))))
        order = {f"t{n}": made[at] for n, at in enumerate(self._rng.permutation(len(made)), 1)}
        traits = [replace(trait, id=key) for key, (_, trait) in order.items()]
        return self._profile(traits), {key: kind for key, (kind, _) in order.items()}

    def phrase(self, kind: str, number: int) -> str:
        phrases = self._phrases[kind]
        return str(phrases[number % len(phrases)])

    def generic(self, family: int) -> str:
        wordings = self._phrases["generic"][family]
        return self._fill(wordings[self._rng.integers(len(wordings))], "")

    def _say(self, category: str, sign: int) -> str:
        kind = "likes" if sign > 0 else "dislikes"
        return self._fill(self.phrase(kind, int(self._rng.integers(100))), category)

    def _fill(self, wording: str, category: str) -> str:
        words = {"x": category.lower(), "X": category, "thing": self._thing}
        return wording.format(**words, things=f"{self._thing}s")

    def _absent(self, number: int) -> str:
        absent = [c for c in self._dataset.top_categories[:14] if not self._cited(c)]
        return absent[number % len(absent)] if absent else ""

    def _cited(self, category: str) -> tuple[str, ...]:
        return _ids([event for event in self._window if category in event.item.categories])[:4]

    def _traits(self, without: str = "") -> list[Trait]:
        return [
            Trait(f"t{n}", self._say(name, sign), evidence=self._cited(name))
            for n, (name, sign) in enumerate(self.tastes.items(), 1)
            if name != without
        ]

    def _with(self, fault: Trait, instead_of: str = "", passes: int = 3) -> Case:
        profile = self._profile([*self._traits(instead_of), fault], passes)
        return Case(profile, self.sound().rebuilt)

    def _profile(self, traits: Sequence[Trait], passes: int = 3) -> Profile:
        found = {t.id: range(passes if t.id == FAULT else 3) for t in traits}
        pools = tuple(
            tuple(RawTrait(f"{t.id}.{n}", t.text) for t in traits if n in found[t.id])
            for n in range(3)
        )
        merged = [replace(t, merged_from=tuple(f"{t.id}.{n}" for n in found[t.id])) for t in traits]
        return Profile(
            id=str(self._rng.integers(1 << 60)),
            user=self._user,
            method="apg",
            dataset=self._dataset.fingerprint,
            engine="written",
            traits=tuple(merged),
            window=_ids(self._window),
            raw_pools=pools,
        )


def writers_for(
    dataset: Dataset,
    tastes: Callable[[str], dict[str, int]],
    thing: str,
    users: int,
    phrases: Json,
    least: int = 1,
) -> dict[str, Writer]:
    """For so many users with at `least` so many known tastes."""
    drawn = draw_cohort(dataset, 3 * least * users)
    writers = {user: Writer(dataset, user, tastes(user), thing, phrases) for user in drawn}
    return dict([pair for pair in writers.items() if len(pair[1].tastes) >= least][:users])


def _ids(events: Sequence[Event]) -> tuple[str, ...]:
    return tuple(event.item.id for event in events)
