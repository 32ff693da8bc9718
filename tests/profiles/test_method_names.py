from core.domain import method_name
from core.profiles import METHODS
from core.recommenders.references import REFERENCES


def test_every_method_and_reference_has_a_display_name_of_its_own():
    ids = {*METHODS, *REFERENCES}
    names = set(map(method_name, ids))
    assert len(names) == len(ids) and not names & ids


def test_a_method_of_your_own_keeps_its_name():
    assert method_name("mine:profile") == "mine:profile"
