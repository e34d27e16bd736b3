"""The MeSH terms of one or two words that put a short text in scope, whatever its other words."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import sources

from meshtag.mesh import Descriptor
from meshtag.text.lexicon import WEIGHT_SCALE, WordWeights, pair_hashes
from meshtag.text.tokens import word_hash

DISORDERS = ("C", "F03")
BODY = tuple(f"A{number:02}" for number in (*range(1, 11), 14, 15, 16, 17))
DRUGS = ("D03", "D04", "D06", "D12", "D27")
# One word may have a lay sense too (fatigue, shock, face). It counts if it has this weight for biomedicine,
# and for each kind of term this ratio to its weight for other fields.
LEAST_WEIGHT = 0.5
LEAST_RATIOS = {DISORDERS: 0.3, BODY: 1.5, DRUGS: 5.0}
LEAST_RATIO_OF_KIND = 2.0


def hashed(words: Iterable[str]) -> np.ndarray:
    return np.array([word_hash(word) for word in words], np.uint32)


def terms_under(branches: tuple[str, ...], descriptors: list[Descriptor]) -> set[tuple[str, ...]]:
    return {
        tuple(sources.words_of(term))
        for each in descriptors
        if any(place.startswith(branches) for place in each.tree_numbers)
        for term in (each.name, *each.entry_terms)
        if "," not in term and term.count(" ") < 2 and not term.isupper()
    }


def clinical_terms(descriptors: list[Descriptor], lexicon: WordWeights) -> np.ndarray:
    """Their sorted hashes, as `WordWeights.clinical` holds them."""

    def weighty(words: Iterable[str], least_ratio: float) -> np.ndarray:
        hashes = hashed(words)
        places, known = lexicon.find(hashes)
        biomedical, other = lexicon.weights[:, places] / WEIGHT_SCALE
        return hashes[known & (biomedical >= LEAST_WEIGHT) & (biomedical >= least_ratio * other)]

    terms = {branches: terms_under(branches, descriptors) for branches in LEAST_RATIOS}
    found = [
        weighty((term[0] for term in terms[branches] if len(term) == 1), least_ratio)
        for branches, least_ratio in LEAST_RATIOS.items()
    ]
    first, second = zip(*(term for term in terms[DISORDERS] if len(term) == 2), strict=True)
    found.append(pair_hashes(hashed(first), hashed(second)))
    # A word that ends several disorders' names (injuries, concussion) names a kind of disorder.
    found.append(
        weighty((word for word, count in Counter(second).items() if count >= 3), LEAST_RATIO_OF_KIND)
    )
    return np.unique(np.concatenate(found, dtype=np.uint64))
