"""One question, put again and again to edited versions of one persona."""

from collections.abc import Mapping, Sequence

from ...domain import Decision, Persona, Question
from ...engines import Engine
from ..what_if import what_if

Changes = Mapping[str, str | None]
Trial = tuple[Changes, str]  # an edit, and the `repeat` that tells its askings apart


class Redecider:
    """Asks nothing twice. On a deterministic engine, repeats of an edit are one decision."""

    def __init__(self, engine: Engine, persona: Persona, question: Question) -> None:
        self.engine, self.persona, self.question = engine, persona, question
        self.made: dict[object, Decision] = {}

    def decide(self, trials: Sequence[Trial]) -> list[Decision]:
        repeats = not self.engine.deterministic
        keys = [(frozenset(changes.items()), repeats and repeat) for changes, repeat in trials]
        new = {key: trial for key, trial in zip(keys, trials, strict=True) if key not in self.made}
        self.made.update(zip(new, self.engine.map(self._ask, list(new.values())), strict=True))
        return [self.made[key] for key in keys]

    def _ask(self, trial: Trial) -> Decision:
        changes, repeat = trial
        return self.engine.decide(what_if(self.persona, changes), self.question, repeat=repeat)
