from meshtag.citation import AssignedHeading, Citation
from meshtag.models.storage import StoredModel
from meshtag.text import Batch
from meshtag.training import train
from tests import toy


def test_every_citation_gets_the_training_shares(tmp_path):
    humans, asthma = (AssignedHeading(toy.UI[name]) for name in ("Humans", "Asthma"))
    corpus = [Citation(title="A", headings=(humans, asthma))] + [Citation(title="B", headings=(humans,))] * 3
    train("frequency", corpus, corpus, toy.VOCABULARY, tmp_path / "model")
    scores = StoredModel.load(tmp_path / "model").model.scores(Batch(toy.citations(2)))
    assert [toy.VOCABULARY.names[d] for d in scores.indices] == ["Humans", "Asthma"] * 2
    assert scores.data.tolist() == [1, 0.25] * 2
