"""The writer that needs no model: it assembles portraits and diaries from shipped phrases."""

import numpy as np

from ....domain import Json, digest, rng_for
from ..norms import TRAITS, State, states
from .population import band, introduction, unusual
from .templates import phrases, say
from .texts import WrittenText

# In SDs: how unusual a value must be to be mentioned, and to be put strongly.
_MENTIONED = 0.6
_STRONG = 1.25
_HOURS = range(9, 18)
_SHORT_DAY = 8  # indicators in a short diary
_PRONOUNS = {"female": ("she", "her", "herself"), "male": ("he", "his", "himself")}


class EmbeddedWriter:
    """A `PersonaWriter` that picks phrases at random. One persona always gets the same texts."""

    def __init__(self, short: bool, keep_leaks: bool) -> None:
        self._short = short
        self._keep_leaks = keep_leaks
        self.identity = digest("embedded", phrases("portraits"), phrases("days"))

    def portrait(self, persona: Json) -> WrittenText:
        """Describe the persona's traits, their usual states and, unless short, their outlook."""
        book = phrases("portraits")
        rng = rng_for("portrait", persona)
        she, her, herself = _PRONOUNS[persona["sex"]]
        words = {"name": persona["name"], "she": she, "her": her, "herself": herself}
        words |= {"She": she.capitalize(), "Her": her.capitalize()}

        def by_trait(section: str, trait: str) -> str:
            return say([book[section][trait][band(persona[trait])]], rng, words)

        levels = [line for s in states(extra=True) for line in _usual(s, persona, words, rng)]
        if self._keep_leaks:
            levels += [
                f"Usual {s.label.lower()} is {persona[f'baseline_{s.name}']:.1f} out of {s.high:g}."
                for s in states()
            ]
        traits = [introduction(persona), *(by_trait("traits", trait) for trait in TRAITS)]
        levels.append(say(book["swings"], rng, words))
        paragraphs = [traits, levels]
        if not self._short:
            topics = ("concerns", "hopes", "best_day", "worst_day")
            outlook = [say(book[topic], rng, words) for topic in topics]
            outlook.append(by_trait("recovery", "emotional_stability"))
            paragraphs.append(outlook)
        return WrittenText("\n\n".join(" ".join(paragraph) for paragraph in paragraphs))

    def narrative(self, persona: Json, block: str, day: Json) -> WrittenText:
        """Write a diary with a sentence for each unusual indicator, and events to suit the day."""
        book = phrases("days")
        rng = rng_for("narrative", day)
        noticed = _noticed(day)
        if self._short:
            noticed = noticed[:_SHORT_DAY]
        parts: dict[str, list[str]] = {"morning": [], "hours": [], "evening": []}
        for name, z in noticed:
            entry = book["indicators"][name]
            line = say(entry[_side(z)], rng, {"n": f"{day[name]:g}"}, abs(z) >= _STRONG)
            parts[entry.get("part", "hours")].append(line)
        events = book["events"].get(day["day_type"], [])
        parts["hours"] += [say(events[n], rng) for n in rng.permutation(len(events))[:3]]
        for lines in parts.values():
            rng.shuffle(lines)
        morning = [say(book["openings"], rng, {"weekday": day["weekday"]}), *parts["morning"]]
        evening = [*parts["evening"], say(book["wrap_up"][day["day_type"]], rng)]
        if self._short:
            return WrittenText(" ".join([*morning, *parts["hours"], *evening]))
        hours = []
        for n, hour in enumerate(_HOURS):
            happened = " ".join(parts["hours"][n :: len(_HOURS)]) or say(book["fillers"], rng)
            hours.append(f"{hour}:00 {happened}")
        return WrittenText("\n\n".join([" ".join(morning), "\n".join(hours), " ".join(evening)]))


def _usual(state: State, persona: Json, words: Json, rng: np.random.Generator) -> list[str]:
    """Describe a baseline, in more and stronger words the further it is from the human mean."""
    z = (persona[f"baseline_{state.name}"] - state.mean) / state.between_sd
    options = phrases("portraits")["levels"][state.name]
    if abs(z) < _MENTIONED / 2:
        return [say(options["middle"], rng, words)]
    chosen = options[_side(z)]
    if abs(z) < _MENTIONED:
        chosen = chosen[:1]
    return [say([phrase], rng, words, abs(z) >= _STRONG) for phrase in chosen]


def _noticed(day: Json) -> list[tuple[str, float]]:
    """The indicators worth a sentence, the most unusual first."""
    book = phrases("days")["indicators"]
    return [(n, z) for n, z in unusual(day) if abs(z) >= _MENTIONED and _side(z) in book[n]]


def _side(z: float) -> str:
    return "high" if z > 0 else "low"
