"""PsyDyBench's scores, of a run or of a ratings file, laid out for page, terminal and report."""

from collections.abc import Callable
from functools import partial

from ...charts.sections import Block, Chart, Lead, Part, Section, Slot, Switch, Table, Terms, View
from ...domain.engines import engine_label
from ...domain.wording import count
from . import figures, tables
from .figures import HOW_TO_READ
from .raters.references import REFERENCES
from .results import DynamicsSummary, Scorecard
from .shown import DynamicsResults
from .verdict import (
    caveats,
    cultures_verdict,
    effects_verdict,
    search_verdict,
    split_verdict,
    verdict,
)

VIEWS = {
    "scorecard": "Scorecard and days",
    "split": "Between and within",
    "effects": "Effects",
    "cultures": "Cultures",
    "leaderboard": "Leaderboard",
}
_SCORINGS = {
    "corrected": (
        "Corrected scoring pools the daily SD, uses one ICC estimator, and tests lag-1 dependence "
        "against shuffled days."
    ),
    "published": "Published scoring reproduces the authors' numbers.",
}

_Layout = Callable[[DynamicsSummary, Scorecard], list[Section]]


def sections(results: DynamicsResults) -> list[Part]:
    """Lay out each view of the scores, and within a view, each rater's."""
    summary = results.summary
    if not summary.raters:
        return []
    days = Section("", [Slot("days")])
    parts: dict[str, list[Part]] = {
        "scorecard": [_by_rater(summary, _scorecard), *_prompt_search(summary), days],
        "split": [_by_rater(summary, _split)],
        "effects": [_by_rater(summary, _effects)],
        "cultures": [_by_rater(summary, cultures)],
        "leaderboard": [Section("", [Slot("leaderboard")])],
    }
    views = {name: View(label, parts[name].copy) for name, label in VIEWS.items()}
    raters = Table("raters", partial(tables.raters_table, summary.raters))
    about = f"{summary.scoring.capitalize()} scoring, with 95% intervals."
    return [Section("Raters and references", [raters], about, on_page=False), Switch("view", views)]


def _by_rater(summary: DynamicsSummary, lay_out: _Layout) -> Switch:
    """Offer a view for each rater. A report omits the references, and the terminal has one."""
    views = {}
    for card in summary.raters:
        has_scores = bool(card.scores)
        views[card.name] = View(
            card.label,
            partial(lay_out if has_scores else _unscored, summary, card),
            in_report=has_scores and not card.is_reference,
            in_terminal=has_scores and card is summary.raters[0],
        )
    return Switch("rater", views, label="Rater")


def _unscored(summary: DynamicsSummary, card: Scorecard) -> list[Section]:
    return [Section("", [Lead(verdict(card)), *caveats(summary, card)])]


def _scorecard(summary: DynamicsSummary, card: Scorecard) -> list[Section]:
    blocks: list[Block] = [
        Lead(verdict(card)),
        Slot("levels"),
        Chart("scorecard", partial(figures.scorecard, card), HOW_TO_READ["scorecard"]),
        " ".join([_origin(summary, card), _SCORINGS[card.scoring], *caveats(summary, card)]),
        Table(
            "dynamics-scores",
            lambda: tables.scores_table(card).drop(columns="Key"),
            "Every score",
            folded=True,
        ),
    ]
    checks = Table("dynamics-checks", partial(tables.checks_table, card))
    return [
        Section(f"Scorecard: {card.name}", blocks),
        Section(f"Every equivalence check: {card.name}", [checks], folded=True),
    ]


def _origin(summary: DynamicsSummary, card: Scorecard) -> str:
    """Say how many ratings were scored, and who wrote and rated the texts."""
    size = f"{count(card.personas, 'persona')} × {count(card.days, 'day')}"
    if card.is_reference:
        return f"{size}, from a reference, not an engine. {REFERENCES[card.name]}"
    if not summary.texts:
        return f"{size}, from a file."
    if summary.texts.writer == card.engine:
        return f"{size}, written and rated by the {engine_label(card.engine)}."
    return f"{size}, written by {summary.texts.writer}, rated by the {engine_label(card.engine)}."


def _prompt_search(summary: DynamicsSummary) -> list[Section]:
    if not summary.search:
        return []
    table = Table("prompt-search", partial(tables.search_table, summary.search))
    return [Section("Prompt search", [table], " ".join(map(search_verdict, summary.search)))]


def _split(summary: DynamicsSummary, card: Scorecard) -> list[Section]:
    cards = [card, *(other for other in summary.raters if other is not card)]
    blocks: list[Block] = [
        Lead(split_verdict(card)),
        Chart("split", partial(figures.split, cards), HOW_TO_READ["split"]),
        Terms(("ICC", "95% interval", "reference")),
    ]
    states = Table("dynamics-states", partial(tables.states_table, card))
    about = (
        "Short series make even independent days look negatively linked, so the lag-1 slope "
        "stands beside that of shuffled days, with the p of that permutation test."
    )
    return [
        Section(f"Between and within: {card.name}", blocks),
        Section(f"By state: {card.name}", [states], about),
    ]


def _effects(summary: DynamicsSummary, card: Scorecard) -> list[Section]:
    title = f"Effects: {card.name}"
    if not card.effects:
        return [Section(title, [Lead(effects_verdict(card))])]
    caption = [HOW_TO_READ["effects"]]
    if magnitude := tables.score_text(card.score("magnitude"), 3):
        noise = card.score("magnitude_noise").mean
        caption.append(f"Their mean |r| here is {magnitude}; pure noise gives {noise:.3f}.")
    caption += caveats(summary, card)
    chart = Chart("effects", partial(figures.effects, card), " ".join(caption))
    found = [Section(title, [Lead(effects_verdict(card)), chart])]
    if card.known_groups:
        table = Table("known-groups", partial(tables.known_groups_table, card))
        about = "Personas above the median of neuroticism, less the others."
        found.append(Section("Known groups", [table], about))
    if card.extra_states:
        table = Table("extra-states", partial(tables.extra_states_table, card))
        found.append(Section("Extra states", [table], "Eight published daily effects each."))
    every = Table("dynamics-effects", partial(tables.effects_table, card))
    return [*found, Section("Every effect", [every], folded=True)]


def cultures(summary: DynamicsSummary, card: Scorecard) -> list[Section]:
    """Lay out how a rater's nations differ. Without nations, the page shows an example instead."""
    nations = card.cultures
    if not nations:
        return [Section("", [Slot("no cultures")])]
    caption = f"{HOW_TO_READ['cultures']} Nations differ only by small shifts in their traits."
    chart = Chart("cultures", partial(figures.cultures, nations), caption)
    trends = Table("cultures", partial(tables.cultures_table, nations))
    return [
        Section(f"Cultures: {card.name}", [Lead(cultures_verdict(card)), chart]),
        Section("Trends across nations", [trends], "National means against Hofstede's scores."),
    ]
