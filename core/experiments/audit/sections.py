"""The results of an audit, laid out for the page, terminal and report."""

from functools import partial

from ...charts.sections import (
    Alert,
    Block,
    Chart,
    Lead,
    Part,
    Section,
    Slot,
    Switch,
    Table,
    Terms,
    View,
)
from ...domain import method_name
from ...domain.wording import count
from ...profiles import AUDITED
from ...workspace.results import Results
from ...workspace.reviews import Review, reviewed_set
from .figures import commonest, flag_rates, most_influential
from .results import AuditSummary
from .reviews import Reviews
from .spec import AuditSpec
from .tables import queue_table, rates_table, review_table, unchecked_table

AuditResults = Results[AuditSpec, AuditSummary]

_WORST_SHOWN = 15


def sections(results: AuditResults) -> list[Part]:
    """Lay out what was flagged and what was reviewed. The page fills both with its own controls."""
    views = {
        "queue": View("Queue", partial(_findings, results)),
        "reviews": View("Reviews", partial(_reviews, results), in_terminal=False),
    }
    return [Switch("view", views)]


def _findings(results: AuditResults) -> list[Section]:
    summary = results.summary
    blocks: list[Block] = [Lead(summary.verdict)]
    if results.spec.method not in ("apg", AUDITED):
        blocks.append(f"These are the profiles of “{method_name(results.spec.method)}”.")
    if not summary.results:
        return [Section("What was flagged", blocks)]
    blocks += [
        Chart("flag-rates", partial(flag_rates, summary.results)),
        Slot("queue"),
        Table("flag-rates", partial(rates_table, summary.results), "Every check", folded=True),
        Terms(("pass", "practice question", "influence", "95% interval")),
    ]
    found = [Section("What was flagged", blocks, _how_to_read(summary))]
    if reviews := [review for review in _reviews_of(results) if not review.undone]:
        caveat = (
            f"These findings are as the audit made them. {count(len(reviews), 'review')} of these "
            "users' traits may have settled some."
        )
        found.insert(0, Section("Reviewed since", [Alert(caveat, "info")], on_page=False))
    return [*found, *_trait_lists(summary), *_themes(summary)]


def _how_to_read(summary: AuditSummary) -> str:
    sentences = ["The embedded engine reads the traits for the free checks, whoever wrote them."]
    if len(summary.users) > 1:
        sentences.insert(0, "The chart's lines are 95% intervals over users.")
    if summary.judge:
        sentences.append(f"The flags of the judge, {summary.judge}, count too.")
    return " ".join(sentences)


def _trait_lists(summary: AuditSummary) -> list[Section]:
    """List the flagged and the unchecked traits, which the page shows as its queue."""
    worst = summary.flagged[:_WORST_SHOWN]
    rest = summary.flagged[_WORST_SHOWN:]
    blocks: list[Block] = ["No trait was flagged."]
    if worst:
        blocks = [
            Table("worst-traits", partial(queue_table, worst)),
            "Review them on the dashboard's Audit page, which leaves out those already accepted.",
        ]
    lists = [Section("The worst first", blocks, on_page=False)]
    if rest:
        title = f"The other {count(len(rest), 'flagged trait')}"
        table = Table("flagged-traits", partial(queue_table, rest))
        lists.append(Section(title, [table], folded=True, on_page=False))
    if unchecked := summary.unchecked:
        title = f"Not checked: {len(unchecked):,}"
        table = Table("unchecked-traits", partial(unchecked_table, unchecked))
        lists.append(Section(title, [table], folded=True, on_page=False))
    return lists


def _themes(summary: AuditSummary) -> list[Section]:
    """Chart the cohort's traits. In the dashboard, these charts are on the Segments page."""
    common = Chart("commonest", partial(commonest, summary.themes, len(summary.users)))
    influential = Chart("influential", partial(most_influential, summary.themes))
    return [
        Section("Commonest traits", [common], on_page=False),
        Section("Most influential traits", [influential], on_page=False),
    ]


def _reviews(results: AuditResults) -> list[Section]:
    table = Table("reviews", lambda: review_table(_reviews_of(results)))
    about = "What was decided in this workspace about these users' traits, latest first."
    return [Section("", [Slot("reviews")]), Section("Reviews", [table], about, on_page=False)]


def _reviews_of(results: AuditResults) -> list[Review]:
    """Read the reviews of the audited users. In a report, only the units have their real ids."""
    target = reviewed_set(results.spec.method, results.summary.profile_engine)
    if not (results.run and target):
        return []
    users = set(results.stored_units)
    history = Reviews(results.workspace).history(results.run.dataset, target)
    return [review for review in history if review.user in users]
