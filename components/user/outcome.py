"""One decision in a sentence: how it did against the truth, or how it differs from another."""

from core.domain import Decision, Instance
from core.domain.wording import count
from core.tasks import fault, score


def outcome(instance: Instance, decision: Decision) -> str:
    """Describe in a sentence how a decision compares with what the user really did."""
    question = instance.question
    size = len(question.candidates)
    if reason := fault(instance, decision):
        return f"The agent's reply was unusable ({reason}), and scores as the worst answer."
    if question.output == "set":
        return (
            f"Among {size} candidates, the agent found {brief(instance, decision)} that the user "
            f"really went on to. Guessing finds {question.picks / size:.0%} of them."
        )
    if question.output == "order":
        [real] = (item for item in question.candidates if item.id in instance.positives)
        return (
            f"The user really went on to “{real.label}”, which the agent put in "
            f"{brief(instance, decision)}."
        )
    return (
        f"The agent rated {count(size, 'item')}, and missed the user's own ratings by "
        f"{score(instance, decision)['rmse']:.2f} points."
    )


def brief(instance: Instance, decision: Decision) -> str:
    """Give the decision's score in a few words, such as "place 2 of 10"."""
    question = instance.question
    if fault(instance, decision):
        return "unusable"
    if not instance.positives:
        return "not scored"
    if question.output == "set":
        return f"{len(set(decision.items) & set(instance.positives))} of the {question.picks}"
    if question.output == "order":
        return f"place {decision.items.index(instance.positives[0]) + 1} of {len(decision.items)}"
    return f"off by {score(instance, decision)['rmse']:.2f}"


def difference(instance: Instance, before: Decision, after: Decision) -> str:
    """Describe how editing the profile changed the answer, or return "" if it did not."""
    output = instance.question.output
    if output == "set":
        moved = len(set(after.items) - set(before.items))
        change = f"{count(moved, 'pick')} changed"
    elif output == "order":
        moved = sum(a != b for a, b in zip(before.items, after.items, strict=True))
        change = f"{count(moved, 'item')} changed place"
    else:
        moved = sum(after.ratings[item] != rating for item, rating in before.ratings.items())
        change = f"{count(moved, 'rating')} changed"
    if not moved:
        return ""
    if not instance.positives:
        return f"{change}."
    was = brief(instance, before)
    now = brief(instance, after)
    if was == now:
        return f"{change}. Against the truth: still {now}."
    return f"{change}. Against the truth: {was} → {now}."
