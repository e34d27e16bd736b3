from itertools import pairwise

import pytest

from meshtag.citation import Citation
from meshtag.indexer import Indexer
from meshtag.indexer.passages import MOST_PASSAGES, spans_of

FILLER = "The work went on as it had been planned, and notes were kept of it. " * 20
TOPIC = "We enrolled children with asthma, and treated their asthma with inhaled steroids. "
ASIDE = "Malaria is spread by mosquitoes, and some of the children had malaria. "
BODY = (FILLER + TOPIC) * 12 + f"{FILLER}{ASIDE}{FILLER}"


@pytest.fixture(scope="module")
def indexer():
    return Indexer.load()


def names(headings):
    return [heading.name for heading in headings]


def test_passages_cover_a_text_by_sentences_or_sample_a_very_long_one():
    spans = spans_of(BODY)
    assert (spans[0][0], spans[-1][1]) == (0, len(BODY))
    assert all(end == start and BODY[end - 2] == "." for (_, end), (start, _) in pairwise(spans))
    sampled = spans_of(BODY * 30)
    assert len(sampled) == MOST_PASSAGES and sampled[-1][0] > 28 * len(BODY)


def test_a_long_text_gets_its_topic_and_not_a_passing_mention(indexer):
    assert "Malaria" in names(indexer.suggest(abstract=ASIDE))
    found = indexer.suggest(abstract=BODY, explain=True)
    assert "Asthma" in names(found) and "Malaria" not in names(found)
    (match, *_) = found[names(found).index("Asthma")].evidence.matches
    assert BODY[match.start : match.end] == match.text
    assert len(indexer.suggest(abstract=BODY, limit=1, threshold=0, mesh_filter=True)) == 1


def test_records_beside_a_long_one_keep_their_order_and_results(indexer):
    short = [Citation(title="Malaria"), Citation(title="Asthma")]
    mixed = list(indexer.index([short[0], Citation(abstract=BODY), short[1]]))
    assert mixed[::2] == list(indexer.index(short))
