"""Changes as operations: they merge, are refused where they would overwrite, and apply only once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server.harness import RECORDS, accept, operation, qualify, refusal


@pytest.fixture
def record(api):
    record = api.upload()[0]
    api.review(record)  # so that it has its suggestions
    return record


def state(name, value, was="undecided"):
    return operation("state", name, value, was)


def test_accepting_keeps_the_suggested_star_and_qualifiers(api, record):
    assert api.change(record, state("Asthma", "accepted")).json()["outcomes"] == ["applied"]
    assert api.decided(record) == {"Asthma/*drug therapy"}


def test_simultaneous_changes_to_different_fields_all_apply(api, record):
    changes = [[state("Asthma", "accepted"), qualify("Asthma", name)] for name in ("surgery", "epidemiology")]
    changes += [[state(name, "accepted")] for name in ("Kenya", "lecanemab")]
    with ThreadPoolExecutor(len(changes)) as tabs:
        assert all(reply.is_success for reply in tabs.map(lambda ops: api.change(record, *ops), changes))
    assert api.decided(record) == {"Asthma/*drug therapy/epidemiology/surgery", "Kenya", "lecanemab"}


def test_only_the_heading_that_was_decided_otherwise_is_refused(api, record):
    api.change(record, state("Asthma", "rejected"), state("Child", "accepted"))
    late = [state("Asthma", "accepted"), state("Humans", "accepted"), state("Child", "accepted")]
    reply = api.change(record, *late, qualify("Asthma", "surgery")).json()
    assert reply["outcomes"] == ["refused", "applied", "unchanged", "refused"]
    assert api.decided(record) == {"-Asthma", "Humans", "Child"}


def test_clearing_does_not_drop_a_qualifier_that_its_author_never_saw(api, record):
    api.change(record, qualify("Budesonide", "adverse effects"))
    assert api.change(record, state("Budesonide", "undecided", "accepted")).json()["outcomes"] == ["refused"]
    assert api.decided(record) == {"Budesonide/adverse effects"}
    api.change(record, state("Budesonide", "undecided", was=None))
    assert api.decided(record) == set()


def test_a_change_sent_again_does_not_undo_a_later_one(api, record):
    first = api.change(record, state("Child", "accepted"), id="lost answer").json()
    api.change(record, state("Child", "undecided", "accepted"))
    again = api.change(record, state("Child", "accepted"), id="lost answer").json()
    assert (again["outcomes"], again["review"]["decisions"]) == (first["outcomes"], [])


def test_replacing_a_review_keeps_the_rejected_types_and_notices_a_change(api, record):
    api.change(record, operation("type", "Review", "rejected"))
    refusal(api.save(record, accept("Child")), 409)
    assert api.save(record, accept("Child"), revision=1).json()["rejected_publication_types"] == ["Review"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (operation("star", "Humans", True), "check tag"),
        (operation("star", "lecanemab", True), "never a major topic"),
        (qualify("lecanemab", "surgery"), "does not allow"),
        (state("Kenya", "accepted") | {"ui": "C999999"}, "C999999"),
        (operation("type", "Asthma", "accepted"), "not a publication type"),
        (state("Kenya", "maybe"), "value"),
    ],
)
def test_a_change_that_breaks_a_rule_applies_nothing(api, record, bad, cause):
    assert cause in refusal(api.change(record, state("Child", "accepted"), bad), 400)
    assert api.get(f"{RECORDS}/{record}").json()["review"]["revision"] == 0
