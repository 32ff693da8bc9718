from components.user import lanes
from core.domain import Step, StepOutput
from core.tasks import make_instance


def test_a_move_too_small_for_the_experiments_is_not_marked_as_one(small, monkeypatch):
    instance = make_instance(small, small.user_ids([0])[0], "rating")
    first, second = (item.id for item in instance.question.candidates[:2])
    outputs = [
        StepOutput("fit", ratings={first: 3.0, second: 3.0}),
        StepOutput("fit", ratings={first: 3.2, second: 3.6}),
    ]
    drawn = []
    monkeypatch.setattr(lanes, "_draw", lambda _, columns, key: drawn.append(columns[1]["rows"]))
    for step in (Step("fit", "Fit", "", "number"), lanes.answer_step(instance)):
        lanes.change_lanes(instance, step, outputs, ["Before", "After"], [(), ()], key="k")
    experiment, answer = ([row["tag"] for row in rows[:2]] for rows in drawn)
    assert experiment == ["+0.6", "negligible"]
    assert answer == ["+0.6", "+0.2"]
