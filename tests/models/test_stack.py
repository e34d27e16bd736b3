import msgspec
import numpy as np
import pytest

from meshtag import Citation, Indexer
from meshtag.citation import AssignedHeading
from meshtag.errors import UsageError
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.linear import Linear
from meshtag.models.neighbours import Neighbours
from meshtag.models.stack import StackOptions
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.training.folds import folds
from meshtag.training import train
from tests import toy

QUICK = {"folds": 2, "candidates": 24, "epochs": 1}


def test_it_gives_headings_stars_qualifiers_and_types(toy_stack):
    headings = Indexer.load(toy_stack).suggest(
        "Aspirin treatment of malaria in mice", "We review the literature on mice with malaria."
    )
    found = {h.name: (h.major, [(q.name, q.major) for q in h.qualifiers]) for h in headings}
    assert found == {
        "Malaria": (True, [("drug therapy", True)]),
        "Aspirin": (False, [("therapeutic use", False)]),
        "Mice": (False, []),
        "Animals": (False, []),
    }
    assert headings.publication_types == ["Review"]


def test_folds_keep_held_out_records_from_the_members(toy_task):
    corpus = toy.citations(200)
    corpus += [msgspec.structs.replace(citation, source="niche") for citation in toy.citations(20, seed=3)]
    tokenized = TokenizedCorpus.of(type(toy_task)(corpus, toy_task.valid, toy.VOCABULARY, toy_task.workspace))
    parts = folds(tokenized, StackOptions())
    assert sum(len(fold.held_out) for fold in parts) == 220
    assert not any((fold.held_out.chosen & fold.training.chosen).any() for fold in parts)
    niche = [
        [sum(c.source == "niche" for c in side) for side in (fold.training, fold.held_out)] for fold in parts
    ]
    assert sorted(niche) == [[0, 20], [20, 0], [20, 0]]
    [only] = folds(tokenized, StackOptions(reranker_records=8))
    assert (len(only.training), len(only.held_out)) == (212, 8)


def test_a_drug_seen_only_in_people_does_not_imply_humans(toy_task):
    def indexed(*names):
        return [Citation(title="A study", headings=tuple(AssignedHeading(toy.UI[n]) for n in names))] * 60

    corpus = indexed("Metformin", "Child", "Humans") + indexed("Mice", "Animals") + indexed("Animals", "Male")
    tokenized = TokenizedCorpus.of(type(toy_task)(corpus, toy_task.valid, toy.VOCABULARY, toy_task.workspace))
    pairs = zip(*LabelPriors.of(tokenized, toy.VOCABULARY).implications.steps.nonzero(), strict=True)
    found = {(toy.VOCABULARY.names[heading], toy.VOCABULARY.names[tag]) for heading, tag in pairs}
    assert {("Mice", "Animals"), ("Child", "Humans")} <= found
    assert "Metformin" not in {heading for heading, _ in found}


def test_any_method_can_be_a_member_and_bare_headings_give_no_details(tmp_path):
    def bare(citations):
        return [
            Citation(
                title=c.title, abstract=c.abstract, headings=tuple(AssignedHeading(h.ui) for h in c.headings)
            )
            for c in citations
        ]

    settings = QUICK | {"members": "dictionary,ariadne", "ariadne.dimensions": "16"}
    train(
        "stack",
        bare(toy.citations(150)),
        bare(toy.citations(30, 1)),
        toy.VOCABULARY,
        tmp_path / "m",
        settings=settings,
    )
    headings = Indexer.load(tmp_path / "m").suggest(
        "Prevalence of asthma in women", "We enrolled women with asthma. The wheeze and inhaler were noted."
    )
    assert {"Asthma", "Humans"} <= {heading.name for heading in headings}
    assert not any(heading.major or heading.qualifiers for heading in headings)
    assert headings.publication_types == []


def test_a_killed_run_resumes_to_the_same_model(tmp_path, monkeypatch, toy_stack):
    def run():
        corpus, valid = toy.citations(300), toy.citations(60, seed=1)
        return train("stack", corpus, valid, toy.VOCABULARY, tmp_path / "m", settings=toy.SMALL_STACK)

    def killed(task, options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Neighbours, "train", killed)
        run()
    calls, original = [], Linear.train
    monkeypatch.setattr(Linear, "train", lambda task, options: calls.append(1) or original(task, options))
    run()
    assert len(calls) == 2  # the folds'; the one on all records was kept
    assert (tmp_path / "m" / "model.json").read_text() == (toy_stack / "model.json").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"members": "linaer"}, "did you mean linear"),
        ({"members": "linear,linear"}, "none twice"),
        ({"linear.cots": "1"}, "did you mean cost"),
        ({"ariadne.seed": "1"}, "not a member; add it"),
        ({"linaer.seed": "1"}, "did you mean linear"),
        ({"folds": "1"}, ">= 2"),
    ],
)
def test_wrong_options_are_refused_before_any_work(settings, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        train("stack", [], [], toy.VOCABULARY, tmp_path / "m", settings=settings)
    assert not list(tmp_path.iterdir())


def test_the_commonest_qualifier_is_an_allowed_one(toy_stack):
    commonest = Indexer.load(toy_stack).stored.model.commonest_qualifiers()
    names = np.array([*toy.VOCABULARY.qualifiers, "none"])[commonest]
    by_heading = dict(zip(toy.VOCABULARY.names, names, strict=True))
    assert [by_heading[name] for name in ("Asthma", "Aspirin", "Humans")] == [
        "drug therapy",
        "therapeutic use",
        "none",
    ]
