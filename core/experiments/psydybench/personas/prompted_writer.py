"""Portraits and diaries written by a language model."""

from typing import Any

from ....domain import Json, digest
from ....llm import Model, count_tokens
from ....llm.schemas import record, sentence
from ..norms import TRAITS, all_states, label, norm_table, states
from .population import band, introduction, unusual
from .templates import messages, template
from .texts import WrittenText

# By the kind of text, and whether it is to be short.
_LENGTHS = {
    ("portrait", False): "400 to 600 words",
    ("portrait", True): "at most 50 words",
    ("narrative", False): (
        "a paragraph on the morning, an entry for each hour from 9:00 to 17:00, and a wrap-up of "
        "50 to 100 words"
    ),
    ("narrative", True): "at most 50 words",
}
_DISCRETION = (
    "Show, never score: give no rating, level or baseline, do not label the kind of day, and "
    "avoid the words engagement, psychological safety, creativity, trust, exhaustion, fatigue "
    "and flow."
)
_SHORT_CHARACTERS = 300
_SHORT_FACTS = 8
_LONG_TOKENS = 4000
# By day type: the end of the persona's usual range to aim at, and its index in that range.
_AIMS = {"low": ("bottom", 0), "high": ("top", 1)}


def text_tokens(short: bool) -> int:
    """Estimate the length of a portrait or a diary, in tokens."""
    return 75 if short else 750


class PromptedWriter:
    """A `PersonaWriter` that asks a language model, with one call for each text."""

    def __init__(self, model: Model, short: bool, keep_leaks: bool) -> None:
        self._model = model
        self._short = short
        self._keep_leaks = keep_leaks
        prompts = template("portrait"), template("narrative"), _DISCRETION
        self.identity = digest(model.spec.name, model.address, prompts, *model.spec.effort_key)

    def portrait(self, persona: Json) -> WrittenText:
        """Ask for a portrait, given the persona's demographics, traits and baselines."""
        return self._write("portrait", {"facts": _persona_facts(persona, self._short)}, 0.7)

    def narrative(self, persona: Json, block: str, day: Json) -> WrittenText:
        """Ask for a diary, given the persona's portrait and the day's indicators."""
        facts = _day_facts(day, self._short)
        values = {"persona": block, "day": _day_line(persona, day), "facts": facts}
        return self._write("narrative", values, 0.8)

    def _write(self, kind: str, values: dict[str, str], temperature: float) -> WrittenText:
        discretion = "" if self._keep_leaks else _DISCRETION
        values |= {"length": _LENGTHS[kind, self._short], "discretion": discretion}
        system, user = messages(template(kind), values)
        text = sentence(_SHORT_CHARACTERS) if self._short else {"type": "string"}
        answer = self._model.ask(
            purpose=kind,
            system=system,
            user=user,
            schema=record(text=text),
            read=_read,
            temperature=temperature,
            max_tokens=_SHORT_CHARACTERS if self._short else _LONG_TOKENS,
        )
        return WrittenText(answer.value, answer.calls)


def prompt_tokens(kind: str, persona: Json, day: Json, short: bool) -> int:
    """Estimate the length of the request for a `portrait` or a `narrative`, in tokens."""
    frame = count_tokens(template(kind) + _DISCRETION + _LENGTHS[kind, short])
    if kind == "portrait":
        return frame + count_tokens(_persona_facts(persona, short))
    return frame + count_tokens(_day_facts(day, short)) + text_tokens(short) + 100


def _read(reply: Any) -> str:
    text = reply["text"]
    if not isinstance(text, str) or not text.strip():
        raise ValueError('"text" must hold the writing')
    return text.strip()


def _persona_facts(persona: Json, short: bool) -> str:
    lines = [introduction(persona), "", "Personality, from 1 to 7:"]
    for trait in TRAITS:
        gloss = ("low", "middling", "high")[band(persona[trait])]
        lines.append(f"- {label(trait)}: {persona[trait]:.1f} ({gloss})")
    lines += ["", "Daily states:"]
    for state in states(extra=not short):
        baseline = persona[f"baseline_{state.name}"]
        low, high = state.usual_range(baseline)
        lines.append(
            f"- {state.label} ({state.low:g} to {state.high:g}): usually {baseline:.1f}, "
            f"daily SD {state.within_sd:.2f}, range {low:.1f} to {high:.1f}"
        )
    # PsyDyBench derives this label from the daily SD of engagement, which all personas share.
    return "\n".join([*lines, "", "Volatility: moderate"])


def _day_line(persona: Json, day: Json) -> str:
    line = f"Day {day['day']}, a {day['weekday']}. It is a {day['day_type']} day for this person."
    if day["day_type"] in _AIMS:
        word, end = _AIMS[day["day_type"]]
        level = all_states()["work_engagement"].usual_range(persona["baseline_work_engagement"])
        line += f" Aim at the {word} of their range of work engagement, about {level[end]:.1f}."
    return line


def _day_facts(day: Json, short: bool) -> str:
    """List the day's indicators for a prompt. A short text gets only the most unusual ones."""
    table = norm_table("indicators")
    if short:
        absent = {name for name in table["indicator"][table["kind"] == "binary"] if not day[name]}
        standing_out = [name for name, _ in unusual(day) if name not in absent][:_SHORT_FACTS]
        table = table[table["indicator"].isin(standing_out)]
    lines = []
    for name, low, high, kind in table[["indicator", "min", "max", "kind"]].to_numpy():
        if kind == "binary":
            value = "yes" if day[name] else "no"
        else:
            value = f"{day[name]:g} ({low} to {high})"
        lines.append(f"- {label(name)}: {value}")
    return "\n".join(lines)
