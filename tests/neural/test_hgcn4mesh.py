from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.testing import assert_close

from meshtag.citation import Citation
from meshtag.neural.graph import WeightedMeans, implications, row_means
from meshtag.neural.shortlist import draw
from meshtag.text import Batch
from tests.neural import small

ANIMALS, MICE, OBESE_MICE = range(3)
LABELS = csr_array(np.array([[1, 0, 0]] * 37 + [[1, 1, 0]] * 2 + [[1, 1, 1]], np.float32))


def graph(frequent, tau):
    return implications([LABELS[:38], LABELS[38:]], LABELS.sum(axis=0), frequent, tau)


@pytest.fixture
def network_and_texts(tmp_path):
    corpus, objective = small.prepared("hgcn4mesh", small.task(tmp_path), attention="shortlist")
    torch.nn.init.normal_(objective.network.offsets)
    return objective.network.eval(), corpus.train.texts(np.arange(6))


def test_mice_implies_animals_but_not_the_reverse():
    edges = graph(frequent=2, tau=0.1).toarray()
    assert (edges[MICE, ANIMALS], edges[ANIMALS, MICE]) == (1, 0)
    assert graph(frequent=2, tau=0.05)[ANIMALS, MICE] == pytest.approx(3 / 40)


def test_a_rare_heading_receives_a_normalised_message_and_sends_none():
    spread = WeightedMeans("graph", row_means("graph", graph(frequent=2, tau=0.1)))
    assert spread(torch.eye(3)).tolist() == [[1, 0, 0], [0.5, 0.5, 0], [0.5, 0.5, 0]]
    assert graph(frequent=3, tau=0.1).toarray()[OBESE_MICE].tolist() == [1, 0, 0]


def test_chunked_attention_equals_the_papers_equations(network_and_texts):
    network, texts = network_and_texts
    fields, vectors = network.encode(texts), network.heading_vectors()
    weights = network.offsets + network.tie * vectors
    for record, logits in enumerate(network.all_logits(fields)):
        own = [states[record][mask[record]] for states, mask in fields]
        contexts = sum((vectors @ states.T).softmax(dim=1) @ states for states in own)
        assert_close(logits, (weights * contexts).sum(dim=1) + network.bias, atol=1e-4, rtol=1e-4)


def test_shortlist_and_exact_form_give_equal_scores_on_the_shortlisted_headings(network_and_texts):
    network, texts = network_and_texts
    shortlisted = network(texts)
    network.proposer, network.options = None, replace(network.options, attention="exact")
    kept = shortlisted.isfinite()
    assert kept.sum(dim=1).tolist() == [12] * 6
    assert not kept.all()
    assert_close(shortlisted[kept].sigmoid(), network(texts)[kept].sigmoid())


def test_a_drawn_shortlist_has_the_true_and_the_hard_headings_and_weighs_as_much_as_all():
    torch.manual_seed(0)
    proposed, targets = torch.full((2000, 60), -4.0), torch.zeros(2000, 60)
    proposed[:, 7], proposed[:, 9], targets[:, 9] = 3, -20, 1
    columns, weights = draw(proposed, targets, 10, at_random=True)
    assert columns.shape == (2000, 11)
    assert weights[(columns == 7) | (columns == 9)].tolist() == [1] * 4000
    assert weights.sum(dim=1).mean() == pytest.approx(60, rel=0.03)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("separate", [True, True]),
        ("joined", [True, True]),
        ("title", [True, False]),
        ("abstract", [False, True]),
    ],
)
def test_text_ablations_read_only_their_fields(tmp_path, text, read):
    model = small.trained("hgcn4mesh", small.task(tmp_path), text=text, epochs=1)
    texts = [("asthma", "mice"), ("malaria", "mice"), ("asthma", "women")]
    first, *others = model.scores(Batch([Citation(title=t, abstract=a) for t, a in texts])).toarray()
    assert [not np.allclose(first, other, atol=1e-6) for other in others] == read


@pytest.mark.parametrize("layers", [0, 1, 2, 3])
def test_only_the_gcn_passes_one_headings_name_to_another(tmp_path, layers):
    corpus, objective = small.prepared("hgcn4mesh", small.task(tmp_path), gcn_layers=layers, frequent=3)
    objective.network.heading_vectors()[corpus.names.index("Mice")].sum().backward()
    heard = objective.network.embedding.weight.grad[corpus.lexicon.encode_name("Animals")].any()
    assert heard == (layers > 0)
