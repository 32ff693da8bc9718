"""A PsyDyBench run. A unit is one persona: the portrait, the days, and every rating of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from ...domain import EngineSpec, Json, Workload, to_json
from ...llm import count_tokens
from ...runs.context import RunContext
from .frames import ratings_of
from .norms import indicator_names, states
from .personas.embedded_writer import EmbeddedWriter
from .personas.population import seed_population
from .personas.prompted_writer import PromptedWriter, prompt_tokens, text_tokens
from .personas.templates import phrases, wording_digest
from .personas.texts import PersonaWriter, TextStore, persona_block, unwritten
from .raters.embedded import SWING, EmbeddedRater
from .raters.prompted import TOKENS_PER_STATE, PromptedRater, rating_messages, rating_prompt
from .raters.questionnaire import Questionnaire, Rater, questions
from .results import DayRating, DynamicsSummary, Narrative, PersonaUnit, Workday
from .scoring.search import best_prompt
from .spec import OWN, DynamicsSpec, prompt_variants
from .summary import summarise

_SCHEMA_TOKENS_PER_STATE = 50

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class DynamicsJob:
    """The work of a PsyDyBench run: write each persona's texts, and have every engine rate them."""

    unit_model = PersonaUnit

    def __init__(self, spec: DynamicsSpec, context: RunContext) -> None:
        self.spec = spec
        self._session = context.session
        self.engines = list(dict.fromkeys([*spec.engines, spec.profile_engine]))
        context.depends_on("the prompts and phrases of PsyDyBench", wording_digest())
        style = spec.short_texts, spec.keep_leaks
        writer: PersonaWriter = EmbeddedWriter(*style)
        if spec.profile_engine.prompted:
            writer = PromptedWriter(context.session.model(spec.profile_engine), *style)
        self._texts = TextStore(writer, context.documents, *style)
        self._winners: dict[str, str] = {}

    @property
    def title(self) -> str:
        """The run's name in lists: its size, and any settings that are not the defaults."""
        size = f"Dynamics, {self.spec.personas:,} × {self.spec.days}"
        return ", ".join([size, *self.spec.changes])

    def units(self, done: Mapping[str, PersonaUnit]) -> Sequence[str]:
        """List the personas to work on. In a search, the second half waits for the best prompt."""
        if not all(unit in done for unit in self._tuning):
            return self._tuning
        if self._tuning and not self._winners:
            tuned = [done[unit] for unit in self._tuning]
            self._winners = {
                e.name: best_prompt(ratings_of(tuned, e.name)) for e in self.spec.engines
            }
        return list(self._personas)

    def work(self, unit: str) -> PersonaUnit:
        """Write one persona's portrait and days, and collect every rating of them."""
        persona, days = self._personas[unit]
        portrait = self._texts.portrait(persona)

        def write(day: Json) -> Narrative:
            text = unwritten("the portrait could not be written")
            if portrait.text:
                text = self._texts.narrative(persona, portrait.text, day)
            return Narrative.model_validate(day | text.to_json())

        narratives = self._map(write, days)

        def rate(task: tuple[EngineSpec, str, Narrative, int]) -> DayRating:
            engine, prompt, day, repeat = task
            reply = {}
            if day.text:
                asked = self._questionnaire(persona, portrait.text, day, day.text)
                rater = self._rater(engine, prompt)
                reply = to_json(rater.rate(asked, f"{self.spec.seed}/{repeat}"))
            return DayRating(engine=engine.name, prompt=prompt, day=day.day, repeat=repeat, **reply)

        tasks = [
            (engine, prompt, day, repeat)
            for engine in self.spec.engines
            for prompt in self._prompts(engine, unit)
            for day in narratives
            for repeat in range(1, self._repeats(unit) + 1)
        ]
        ratings = self._map(rate, tasks)
        calls = list(portrait.calls)
        calls += [key for narrative in narratives for key in narrative.calls]
        calls += [key for rating in ratings for key in rating.calls]
        return PersonaUnit(
            persona=persona,
            tuning=unit in self._tuning,
            portrait=portrait,
            days=narratives,
            indicators={name: [day[name] for day in days] for name in indicator_names()},
            ratings=ratings,
            calls=calls,
        )

    def summarise(self, done: Mapping[str, PersonaUnit]) -> DynamicsSummary:
        """Score the personas that are done."""
        return summarise(self.spec, done.values())

    def workloads(self, done: Mapping[str, PersonaUnit]) -> Sequence[Workload]:
        """Count the model calls still to be made, for the cost estimate."""
        if not self._paid:
            return []
        self.units(done)  # settles the search's winners, if the tuning is done
        left = [unit for unit in self._personas if unit not in done]
        raters = [engine for engine in self.spec.engines if engine.paid]
        loads = [*self._writing(left), *(self._rating(engine, left) for engine in raters)]
        halves = 2 if self._tuning and not self._winners else 1
        return [replace(load, turns=halves) for load in loads]

    @property
    def _paid(self) -> bool:
        return any(engine.paid for engine in self.engines)

    def _map(self, work: Callable[[_In], _Out], inputs: Sequence[_In]) -> list[_Out]:
        """Run model calls concurrently. Free work gains nothing from threads."""
        if self._paid:
            return self._session.map(work, inputs)
        return [work(one) for one in inputs]

    @cached_property
    def _personas(self) -> dict[str, tuple[Json, list[Json]]]:
        """Each persona's row and the rows of their days, by id."""
        spec = self.spec
        seeded = seed_population(spec.personas, spec.days, seed=spec.seed, cultures=spec.cultures)
        days = seeded.days.to_dict("records")
        return {
            persona["persona_id"]: (persona, days[n * spec.days : (n + 1) * spec.days])
            for n, persona in enumerate(seeded.personas.to_dict("records"))
        }

    @cached_property
    def _tuning(self) -> list[str]:
        """The personas on which a prompt search tries every prompt: the first half."""
        if not self.spec.search:
            return []
        return list(self._personas)[: self.spec.personas // 2]

    def _prompts(self, engine: EngineSpec, unit: str) -> list[str]:
        """Name the prompts under which an engine rates one persona."""
        first = self.spec.first_prompt
        if unit not in self._tuning:
            return list(dict.fromkeys([first, self._winners.get(engine.name, first)]))
        # Variants that come to the same rater, as some do on the embedded one, are tried once.
        distinct: dict[Rater, str] = {}
        for prompt in (first, *prompt_variants()):
            distinct.setdefault(self._rater(engine, prompt), prompt)
        return list(distinct.values())

    def _repeats(self, unit: str) -> int:
        return 1 if unit in self._tuning else self.spec.repeats

    def _rater(self, engine: EngineSpec, prompt: str) -> Rater:
        spec = self.spec
        if engine.prompted:
            model = self._session.model(engine)
            return PromptedRater(model, self._template(prompt), spec.temperature, spec.short_texts)
        variant = phrases("variants")[prompt]
        return EmbeddedRater(spec.temperature, variant.get("swing", SWING), variant.get("causes"))

    def _template(self, prompt: str) -> str:
        return self.spec.template if prompt == OWN else rating_prompt(prompt)

    def _questionnaire(
        self, persona: Json, portrait: str, day: Workday, narrative: str
    ) -> Questionnaire:
        spec = self.spec
        return Questionnaire(
            persona=persona_block(persona, portrait),
            day=day.day,
            weekday=day.weekday,
            narrative=narrative,
            questions=questions(persona, states(spec.extra_states), spec.anchor),
            day_type=day.day_type if spec.show_day_type else "",
        )

    def _writing(self, units: list[str]) -> list[Workload]:
        """Count the calls that write the texts which these personas still lack."""
        writer = self.spec.profile_engine
        short = self.spec.short_texts
        if not writer.prompted:
            return []
        left = [self._personas[unit] for unit in units]
        missing = {
            "portrait": sum(not self._texts.has(persona) for persona, _ in left),
            "narrative": sum(not self._texts.has(p, day) for p, days in left for day in days),
        }
        persona, days = next(iter(self._personas.values()))
        size = text_tokens(short)
        return [
            Workload(writer, kind, calls, calls, prompt_tokens(kind, persona, days[0], short), size)
            for kind, calls in missing.items()
        ]

    def _rating(self, engine: EngineSpec, units: list[str]) -> Workload:
        """Count one engine's calls to rate these personas, with a sample prompt for their size."""
        spec = self.spec
        calls = spec.days * sum(len(self._prompts(engine, u)) * self._repeats(u) for u in units)
        # Until the search has a winner, the second half may need one prompt more.
        undecided = [
            u for u in units if spec.search and not self._winners and u not in self._tuning
        ]
        most = calls + len(undecided) * spec.days * spec.repeats
        persona, days = next(iter(self._personas.values()))
        if spec.profile_engine.prompted:
            portrait = narrative = ""
            unwritten_tokens = 2 * text_tokens(spec.short_texts)
        else:
            writer = EmbeddedWriter(spec.short_texts, spec.keep_leaks)
            portrait = writer.portrait(persona).text
            narrative = writer.narrative(persona, "", days[0]).text
            unwritten_tokens = 0
        questionnaire = self._questionnaire(persona, portrait, Workday(**days[0]), narrative)
        prompt = "".join(rating_messages(self._template(spec.first_prompt), questionnaire))
        count = len(questionnaire.questions)
        tokens_in = count_tokens(prompt) + unwritten_tokens + count * _SCHEMA_TOKENS_PER_STATE
        return Workload(engine, "rate", calls, most, tokens_in, count * TOKENS_PER_STATE)
