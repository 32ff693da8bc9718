import re
from dataclasses import replace

import pytest

from core.experiments.psydybench.norms import all_states, indicator_names
from core.experiments.psydybench.personas.embedded_writer import EmbeddedWriter
from core.experiments.psydybench.personas.templates import phrases
from core.experiments.psydybench.personas.texts import without_leaks
from core.experiments.psydybench.raters.embedded import EmbeddedRater
from core.experiments.psydybench.raters.questionnaire import Questionnaire, StateQuestion

WRITER = EmbeddedWriter(short=False, keep_leaks=False)
QUESTIONS = (
    StateQuestion("work_engagement", 1, 7),
    StateQuestion("team_trust", 1, 5),
    StateQuestion("fatigue", 1, 5),
)


def rate(narrative, persona="", **changes):
    questionnaire = replace(Questionnaire(persona, 1, "Monday", narrative, QUESTIONS), **changes)
    return EmbeddedRater(temperature=0).rate(questionnaire, "").values


@pytest.mark.parametrize(
    "leak",
    [
        "Her work engagement stays high.",
        "I felt psychologically safe.",
        "Trust in the team was solid.",
        "I'd say 4.5/7 overall.",
        "It was a 3 out of 5 kind of morning.",
        "Her baseline is steady.",
        "This was a “low” day.",
        "I rated it a 5.",
    ],
)
def test_a_sentence_that_gives_an_answer_away_is_removed(leak):
    assert without_leaks(f"I got in early. {leak} Lunch was late.") == (
        "I got in early. Lunch was late.",
        1,
    )


def test_ordinary_numbers_and_words_stay():
    text = "9:00 I fixed the workflow on level 3:30.\n\nWe met on 3/4/2026, and closed 12 tickets."
    assert without_leaks(text) == (text, 0)


def test_the_phrases_cover_every_indicator_and_every_point_of_every_scale():
    assert list(phrases("days")["indicators"]) == indicator_names()
    for name, state in all_states().items():
        assert len(phrases("states")[name]["labels"]) == state.high - state.low + 1


def test_embedded_texts_are_varied_whole_and_give_nothing_away(population):
    personas = population.personas.head(60).to_dict("records")
    days = population.days.head(200).to_dict("records")
    texts = [WRITER.portrait(p).text for p in personas]
    texts += [WRITER.narrative(personas[0], "", day).text for day in days]
    assert len(set(texts)) == len(texts)
    for text in texts:
        assert without_leaks(text)[1] == 0
        assert not re.search(r"[{}\[\]|]|engag|creativ|trust|safety|exhaust|fatigue", text, re.I)
        assert not re.search(r"\b[Aa] (?:[aeio]|un)", text)
    assert all(f"\n{hour}:00 " in texts[-1] for hour in range(9, 18))


def test_a_narrative_tells_its_indicators(population):
    day = population.days.iloc[0].to_dict()
    busy = WRITER.narrative({}, "", day | {"behavioral_task_completion_count": 16}).text
    assert re.search("16 (tasks|jobs)", busy)


def test_the_embedded_rater_follows_the_text_state_by_state():
    good = rate("I loved the project and stayed focused. A colleague lied to me. I slept well.")
    bad = rate("I hated the project and lost focus. A colleague was very kind. I slept terribly.")
    assert good["work_engagement"] > 4 > bad["work_engagement"]
    assert good["team_trust"] < 3 < bad["team_trust"]
    assert good["fatigue"] < 3 < bad["fatigue"]


def test_the_embedded_rater_knows_no_norm():
    assert rate("The door is blue.") == {"work_engagement": 4, "team_trust": 3, "fatigue": 3}
    anchored = (StateQuestion("work_engagement", 1, 7, 2.2, (1, 3.7)),)
    assert rate("The door is blue.", questions=anchored) == {"work_engagement": 2.2}
    assert rate("The door is blue.", "She loves her job.")["work_engagement"] > 4
    assert rate("The door is blue.", day_type="low")["work_engagement"] < 4
