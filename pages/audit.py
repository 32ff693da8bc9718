"""Are these profiles right? A queue of flagged traits to accept, reject or rewrite."""

from components.audit.history import history, last_review
from components.audit.queue import queue
from components.audit.runs import open_audit, queue_of
from components.runs.view import show_results
from components.shell import choices
from components.shell.router import route


def render() -> None:
    """Draw the open audit, with its queue or its reviews."""
    chosen = choices.current()
    results = open_audit(chosen)
    if results is None:
        return
    audit = queue_of(chosen, results)

    def queue_view() -> None:
        queue(audit)
        last_review(audit)

    def reviews_view() -> None:
        history(audit)
        last_review(audit)

    show_results(results, slots={"queue": queue_view, "reviews": reviews_view})


if __name__ == "__main__":
    route()
