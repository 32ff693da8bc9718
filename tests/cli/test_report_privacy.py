"""The report on a run names nobody unless it is asked to."""

import re

import pytest

from core.datasets import planted
from core.experiments.profiling.spec import ProfileSpec
from core.runs.anonymity import Aliases

# The numbers are too short to be searched for as ids, but no count in these reports equals one.
IDS = {"addresses": "buyer{}@shop.example", "numbers": "77{:02}"}
COMMANDS = [
    "evaluate --cohort {cohort} --methods apg,recent --tasks ranking --runs 1",
    "study position --cohort {cohort} --users 3 --methods recent --runs 1",
    "study variability --users 3 --methods recent --runs 2",
    "segments --cohort {cohort} --runs 1",
    "audit --cohort {cohort} --seeds 0 --tasks ranking",
    "concept {folder}/new.csv --cohort {cohort} --rounds 1 --explained 2 --back-test 0",
    "simulate --cohort {cohort} --users 4 --arms popular,{folder}/arm.py:fails,{folder}/lists.csv",
]
ARM = """
def fails(user, picks, count):
    raise ValueError(f"nothing for {user}")
"""


@pytest.mark.parametrize("spelling", IDS)
def test_no_kind_of_report_names_a_user(cli, workspace, tmp_path, spelling):
    made, id_of = planted(users=12, items=200), IDS[spelling].format
    events = made.events.assign(user=[id_of(int(user[1:])) for user in made.events["user"]])
    workspace.datasets.add(events, made.items, name="shop")
    users = [id_of(number) for number in (*range(1, 13), 99)]  # the last is not in the log
    (tmp_path / "cohort.txt").write_text("\n".join(users))
    (tmp_path / "new.csv").write_text("title,categories\nPirate Auction,Racing\n")
    (tmp_path / "arm.py").write_text(ARM)
    rows = [f"{user},{item},1" for user in users for item in made.items["item"][:1]]
    (tmp_path / "lists.csv").write_text("\n".join(["user,item,rank", *rows]))
    anyone = re.compile(rf"(?<![\w.+/])({'|'.join(map(re.escape, users))})(?![\w+/])")

    def named_in_report(run):
        assert cli("runs", "report", run, "--out", tmp_path / "r.html").code == 0
        html = (tmp_path / "r.html").read_text().partition("<footer>")[0]
        return [html[max(m.start() - 80, 0) : m.end()] for m in anyone.finditer(html)]

    def names_anyone_when_asked(run):
        assert cli("runs", "report", run, "--out", tmp_path / "r.html", "--name-users").code == 0
        return anyone.search((tmp_path / "r.html").read_text().partition("<footer>")[0])

    for profiled in (users[:1], users[:2]):  # on the embedded engine, the command stores no run
        run = workspace.run(ProfileSpec(users=profiled), "shop").id
        assert named_in_report(run) == []
        assert names_anyone_when_asked(run)
    for command in COMMANDS:
        words = command.format(cohort=tmp_path / "cohort.txt", folder=tmp_path)
        done = cli(*words.split(), "--dataset", "shop")
        assert done.code == 0, done.err
        run = workspace.runs.list()[0].id
        assert named_in_report(run) == [], command
        if "variability" not in command:  # its report has nobody to name
            assert names_anyone_when_asked(run), command


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("2 of 15 failed (15: KeyError(15))", "2 of 15 failed"),
        ("It lacks 15 users. User 15 rated none.", "It lacks 15 users. User [hidden] rated none."),
        ("It has no profile for user Ann Lee.", "It has no profile for user [hidden]."),
        ("Left out: the id 'o'neil', for being new.", "Left out: the id [hidden], for being new."),
    ],
)
def test_a_message_loses_its_example_and_keeps_its_counts(message, shown):
    assert Aliases(["15", "Ann", "Ann Lee"]).message(message) == shown
