"""Portraits and diaries written by a language model."""

from typing import Any

from ....domain import Json, digest
from ....llm import Model, count_tokens
from ....llm.schemas import record, sentence
from ..norms import TRAITS, all_states, label, norm_table, states
from .population import band, introduction, unusual
from .texts import Text
from .wording import messages, template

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
_AIMS = {"low": ("bottom", 0), "high": ("top", 1)}


def text_tokens(short: bool) -> int:
    """About how long a portrait or a diary comes out."""
    return 75 if short else 750


class PromptedWriter:
    def __init__(self, model: Model, short: bool, keep_leaks: bool) -> None:
        self._model, self._short, self._keep_leaks = model, short, keep_leaks
        prompts = template("portrait"), template("narrative"), _DISCRETION
        self.identity = digest(model.spec.name, model.address, prompts, *model.spec.effort_key)

    def portrait(self, persona: Json) -> Text:
        return self._write("portrait", {"facts": _persona_facts(persona, self._short)}, 0.7)

    def narrative(self, persona: Json, block: str, day: Json) -> Text:
        facts = _day_facts(day, self._short)
        values = {"persona": block, "day": _day_line(persona, day), "facts": facts}
        return self._write("narrative", values, 0.8)

    def _write(self, kind: str, values: dict[str, str], temperature: float) -> Text:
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
        return Text(answer.value, answer.calls)


def prompt_tokens(kind: str, persona: Json, day: Json, short: bool) -> int:
    """About how long the request for a `portrait` or a `narrative` is."""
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
    # The method's label comes from the daily SD of engagement, which all personas share.
    return "\n".join([*lines, "", "Volatility: moderate"])


def _day_line(persona: Json, day: Json) -> str:
    line = f"Day {day['day']}, a {day['weekday']}. It is a {day['day_type']} day for this person."
    if day["day_type"] in _AIMS:
        word, end = _AIMS[day["day_type"]]
        level = all_states()["work_engagement"].usual_range(persona["baseline_work_engagement"])
        line += f" Aim at the {word} of their range of work engagement, about {level[end]:.1f}."
    return line


def _day_facts(day: Json, short: bool) -> str:
    """All indicators or, for a short text, the few that stand out."""
    table = norm_table("indicators")
    if short:
        absent = {name for name in table["indicator"][table["kind"] == "binary"] if not day[name]}
        standing_out = [name for name, _ in unusual(day) if name not in absent][:_SHORT_FACTS]
        table = table[table["indicator"].isin(standing_out)]
    rows = table[["indicator", "min", "max", "kind"]].to_numpy()
    return "\n".join(
        f"- {label(name)}: "
        + (("no", "yes")[int(day[name])] if kind == "binary" else f"{day[name]:g} ({a} to {b})")
        for name, a, b, kind in rows
    )
