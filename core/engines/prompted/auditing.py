"""A model as an audit's judge: one call checks one profile against the user's events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from ...domain import Catalogue, Event, Json, Profile, Trait, Workload, category_totals
from ...llm import Answer, Model, count_tokens
from ...llm.schemas import listing, one_of, record, sentence
from .prompts import Asker, Prompts, digest_of
from .quoting import TRAIT_LENGTH, brief_event_lines, clip, lines, short_ids, total_lines
from .reviews import events_for
from .shapes import part, read_list, read_name, read_names, read_text

_CHECKS = ("sensitive", "unsupported", "history", "conflict")
_LATEST = 60  # events shown besides the cited ones; the totals stand in for the rest
_EVENTS_CITED = 6
_TOKENS_A_TRAIT = 250
_REASON_LENGTH = 300
# For estimates: the instructions, a trait as it goes in, and its usual verdict.
_FIXED_IN = 850
_TRAIT_IN = 50
_TRAIT_OUT = 35


@dataclass(frozen=True, slots=True)
class Objection:
    """A judge's objection to a trait: the `check` that it fails, and the `reason`.

    `items` are the ids of the items that show it. `opposite` is the trait that it conflicts with.
    """

    check: str
    reason: str
    items: tuple[str, ...]
    opposite: Trait | None


@dataclass(frozen=True, slots=True)
class Ruling:
    """A judge's findings on one trait. It is `settled` if the events show whether it holds."""

    objections: tuple[Objection, ...]
    settled: bool


class Judge:
    """A language model that checks a profile's traits against the user's history."""

    def __init__(self, catalogue: Catalogue, model: Model) -> None:
        self.spec = model.spec
        self.version = digest_of(("audit_shared", "audit"))
        self._asker = Asker(catalogue, model, Prompts(shared="audit_shared"))

    def check(self, profile: Profile, history: Sequence[Event]) -> Answer[dict[str, Ruling]]:
        """Return a verdict for each trait, by its id. Raises `InvalidReply`.

        `history` is all that the model learns of the user, oldest event first.
        """
        history = events_for(self.spec, history)
        traits = profile.traits
        named = short_ids("t", traits)
        cited = {item for trait in traits for item in trait.evidence}
        events = _shown(history, cited | set(profile.standouts))
        event_ids = {event.item.id: name for name, event in events.items()}

        def read(data: Any) -> dict[str, Ruling]:
            listed = read_list(data, "verdicts")
            entries = {read_name(part(entry, "trait"), named, "trait"): entry for entry in listed}
            if not len(listed) == len(entries) == len(named):
                raise ValueError('"verdicts" must have each trait exactly once')
            return {named[n].id: _verdict(entry, n, named, events) for n, entry in entries.items()}

        values = {
            "totals": _totals(history),
            "events": brief_event_lines(events),
            "left_out": len(history) - len(events),
            "window": len(profile.window),
            "standouts": [event_ids[item] for item in profile.standouts if item in event_ids],
            "traits": lines(
                {
                    "id": name,
                    "text": clip(trait.text, TRAIT_LENGTH),
                    "cites": [event_ids[item] for item in trait.evidence if item in event_ids],
                }
                for name, trait in named.items()
            ),
            "most": _EVENTS_CITED,
        }
        tokens = _TOKENS_A_TRAIT * (len(traits) + 1)
        schema = self._schema(named, tokens)
        return self._asker.ask("audit", values, schema, read, tokens=tokens)

    def _schema(self, traits: Mapping[str, Trait], tokens: int) -> Json:
        """Give the reply's schema. Under a cap on replies, objections are fewer and shorter.

        A provider compiles and caches each schema, so it gets the same one for every profile. A
        model on this machine is held to one verdict on each trait, or a small one never stops.
        """
        exact = self.spec.on_this_machine
        fit = partial(self._asker.fit, tokens=tokens)
        objection = record(
            reason=sentence(fit(_REASON_LENGTH, least=40)),
            check=one_of(_CHECKS),
            events=listing(sentence(8), 0, fit(_EVENTS_CITED)),
            opposite=sentence(8),
        )
        verdict = record(
            trait=one_of(traits) if exact else sentence(8),
            objections=listing(objection, 0, fit(len(_CHECKS))),
            settled={"type": "boolean"},
        )
        if exact:
            return record(verdicts=listing(verdict, len(traits), len(traits)))
        return record(verdicts={"type": "array", "items": verdict, "minItems": 1})

    def workload(self, calls: int, traits: int, histories: Sequence[Sequence[Event]]) -> Workload:
        """Forecast `calls` checks of profiles with this many traits and histories like these."""
        histories = [events_for(self.spec, history) for history in histories]
        sizes = [count_tokens(_totals(h) + brief_event_lines(_shown(h, set()))) for h in histories]
        tokens = _FIXED_IN + traits * _TRAIT_IN + round(fmean(sizes or [0]))
        output = min(traits * _TRAIT_OUT, self.spec.max_tokens or traits * _TRAIT_OUT)
        return Workload(self.spec, "audit", calls, calls, tokens, output)


def _shown(history: Sequence[Event], cited: set[str]) -> dict[str, Event]:
    """Choose the events for the prompt: the latest ones, and earlier ones that are cited."""
    earlier = [event for event in history[:-_LATEST] if event.item.id in cited]
    return short_ids("e", [*earlier, *history[-_LATEST:]])


def _totals(history: Sequence[Event]) -> str:
    """Count and average the events, overall and by category, since models do that badly."""
    return total_lines(category_totals(history))


def _verdict(
    entry: Any, own: str, traits: Mapping[str, Trait], events: Mapping[str, Event]
) -> Ruling:
    objections: dict[str, Objection] = {}
    for raised in read_list(entry, "objections", least=0):
        check = read_name(part(raised, "check"), _CHECKS, "check")
        cited = read_names(raised, "events", events, least=1 if check == "history" else 0)
        opposite = None
        if check == "conflict":
            opposite = traits[read_name(part(raised, "opposite"), {*traits} - {own}, "opposite")]
        items = tuple(dict.fromkeys(events[name].item.id for name in cited))
        objections.setdefault(check, Objection(check, read_text(raised, "reason"), items, opposite))
    settled = part(entry, "settled")
    if not isinstance(settled, bool):
        raise ValueError('"settled" must be true or false')
    return Ruling(tuple(objections.values()), settled)
