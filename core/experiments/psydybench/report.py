"""A PsyDyBench summary as the sections of a report."""

from typing import Any

from ...charts.sections import Block, Section
from ...workspace.results import Results
from . import figures, tables
from .figures import HOW_TO_READ
from .results import DynamicsSummary, Scorecard
from .verdict import caveats, cultures_verdict, effects_verdict, search_verdict, verdict


def sections(results: Results[Any, DynamicsSummary]) -> list[Section]:
    summary = results.summary
    cards, found = summary.raters, []
    if cards:
        about = f"{summary.scoring.capitalize()} scoring, with 95% intervals."
        blocks: list[Block] = [tables.raters_table(cards), *caveats(summary, cards[0])]
        found.append(Section("Raters and references", blocks, about))
        found.append(Section("Between and within", [figures.split(cards)], HOW_TO_READ["split"]))
    for card in cards:
        if card.scores and not card.is_reference:
            found += _rater(card)
    if summary.search:
        blocks = [*map(search_verdict, summary.search), tables.search_table(summary.search)]
        found.append(Section("Prompt search", blocks, "Higher is better."))
    return found


def _rater(card: Scorecard) -> list[Section]:
    blocks: list[Block] = [verdict(card), figures.scorecard(card), tables.states_table(card)]
    found = [Section(f"Scorecard: {card.name}", blocks, HOW_TO_READ["scorecard"])]
    if card.effects:
        further = tables.known_groups_table(card), tables.extra_states_table(card)
        blocks = [effects_verdict(card), figures.effects(card), *filter(len, further)]
        found.append(Section(f"Effects: {card.name}", blocks, HOW_TO_READ["effects"]))
    if nations := card.cultures:
        blocks = [cultures_verdict(card), figures.cultures(nations), tables.cultures_table(nations)]
        found.append(Section(f"Cultures: {card.name}", blocks, HOW_TO_READ["cultures"]))
    blocks = [tables.scores_table(card), tables.checks_table(card)]
    return [*found, Section(f"Every score: {card.name}", blocks, folded=True)]
