"""Rebuilds the lexicon behind the warnings. Needs the extra `accurate`.

Usage: python recipes/lexicon/build.py WORDNET_FOLDER CORPUS...

WORDNET_FOLDER holds WordNet 3.0's data.noun and its fellows (Debian's wordnet-base). Each CORPUS is gzipped
JSON Lines. A word has two weights, for biomedicine and for other fields. Each is a log-linear function of its
counts, its places in MeSH and its pretrained vector, so a word that no example holds gets weights too.
"""

import random
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import sources
from clinical import clinical_terms, hashed
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from tokenizers import Tokenizer

from meshtag.mesh import BUNDLED_MODEL, Descriptor, load_vocabulary
from meshtag.text.language import FOREIGN_FUNCTION_WORDS
from meshtag.text.lexicon import BUNDLED_LEXICON, WEIGHT_SCALE, WordWeights, pair_hashes

HERE = Path(__file__).parent
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BRANCHES = ("A", "B", "C", "D", "EG", "F", "MN", "HIJKLZ")
SAMPLE = 8_000
BORROWED = ("de novo", "en bloc", "en face", "de facto", "la nina", "el nino")
SHARPNESS, PENALTY = 3, 100

Text = list[str]


@dataclass
class Material:
    biomedical: list[Text]
    topics: dict[str, list[Text]]
    medline: Counter[str]
    general: Counter[str]
    mesh: list[Counter[str]]  # by branch
    terms: list[Text]

    def words(self) -> list[str]:
        """Commonest first."""
        known = {word for word, count in self.medline.items() if count > 2}.union(self.general, *self.mesh)
        known.update(word for field in fields() for word in field)
        return sorted(filter(str.isascii, known), key=lambda w: (-self.medline[w] - self.general[w], w))


def fields() -> list[Text]:
    return [sources.words_of(line.partition(":")[2]) for line in sources.written(HERE / "fields.txt")]


def biomedical_texts(records: list[dict], descriptors: Sequence[Descriptor]) -> list[Text]:
    """Titles, and whole texts, of a sample and of all records that are hard to tell from other fields.

    Those have no heading for anatomy, a disease or a chemical: psychology, policy, ecology and the like.
    """
    plain = {each.ui for each in descriptors if any(place[0] in "ACD" for place in each.tree_numbers)}
    indexed = [record for record in records if record.get("headings")]
    hard = [record for record in indexed if plain.isdisjoint(each["ui"] for each in record["headings"])]
    chosen = hard + random.Random(0).sample(indexed, min(SAMPLE, len(indexed)))
    texts = [sources.words_of(record["title"]) for record in chosen if record["title"]]
    return texts + [sources.record_words(record) for record in chosen if record["abstract"]]


def gather(wordnet: Path, corpora: Sequence[Path]) -> Material:
    records = [record for path in corpora for record in sources.records(path)]
    glosses, topics = sources.wordnet(wordnet)
    descriptors = list(load_vocabulary(BUNDLED_MODEL))
    return Material(
        biomedical_texts(records, descriptors),
        topics,
        sources.document_counts(map(sources.record_words, records)),
        sources.document_counts(glosses),
        [
            sources.document_counts(
                sources.words_of(" ".join([descriptor.name, *descriptor.entry_terms]))
                for descriptor in descriptors
                if any(place[0] in letters for place in descriptor.tree_numbers)
            )
            for letters in BRANCHES
        ],
        [sources.words_of(term) for each in descriptors for term in (each.name, *each.entry_terms)],
    )


def features(words: Sequence[str], material: Material) -> np.ndarray:
    medline, general, *mesh = (
        np.array([counts[word] for word in words], np.float32)
        for counts in (material.medline, material.general, *material.mesh)
    )
    ratio = np.log((medline + 1) / (general + 1))
    counted = [np.ones(len(words)), ratio, ratio.clip(-1, 1), ratio.clip(2), np.log1p(medline), general == 0]
    counted += [each > 0 for each in mesh] + [np.log1p(each) for each in mesh]
    counted = np.array(counted, np.float32).T
    seen = counted[medline > 5, 1:]
    counted[:, 1:] = (counted[:, 1:] - seen.mean(axis=0)) / seen.std(axis=0).clip(0.5)
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.no_padding()
    with safe_open(hf_hub_download(ENCODER, "model.safetensors"), "numpy") as weights:
        table = weights.get_tensor("embeddings.word_embeddings.weight")
    parts = [each.ids for each in tokenizer.encode_batch(list(words), add_special_tokens=False)]
    vectors = bags(parts, len(table), power=1) @ (table - table.mean(axis=0))
    return np.hstack([counted, 8 * vectors], dtype=np.float32)


def bags(texts: Sequence[Sequence[int]], width: int, power: float) -> csr_array:
    """Counts, divided by a power of each text's length."""
    lengths = np.array([len(text) for text in texts])
    values = np.repeat(lengths.clip(1) ** -float(power), lengths).astype(np.float32)
    columns = np.array([number for text in texts for number in text])
    return csr_array((values, columns, np.append(0, lengths.cumsum())), (len(texts), width))


def other_texts(material: Material) -> list[tuple[Text, float]]:
    """Texts outside biomedicine, each with its weight in the fit."""
    rng = random.Random(0)
    texts = [(sources.words_of(line), 10.0) for line in sources.written(HERE / "other-fields.txt")]
    texts += [(gloss, 0.5) for glosses in material.topics.values() for gloss in glosses]
    # Made-up titles and abstracts: a field's words, among those that every field uses.
    academic = sources.words_of(" ".join(sources.written(HERE / "academic.txt")))
    common = sources.content(word for word, count in material.general.items() if count >= 20)
    odds = np.cumsum([min(material.medline[w], 4 * material.general[w]) for w in common]).tolist()
    for field in fields():
        for own, shared, other in [(2, 0, 1), (2, 2, 0), (2, 2, 1), (3, 3, 1), (15, 30, 15)] * 30:
            made_up = rng.choices(field, k=own) + rng.choices(academic, k=shared)
            texts.append((made_up + rng.choices(common, cum_weights=odds, k=other), 1.0))
    return texts


def fit(words: Sequence[str], of_words: np.ndarray, material: Material) -> np.ndarray:
    """Each word's two weights, by logistic regression on the log-ratio of their sums over a text."""
    numbers = {word: number for number, word in enumerate(words)}
    others, other_weights = zip(*other_texts(material), strict=True)
    texts = [
        [numbers[word] for word in sources.content(text) if word in numbers]
        for text in (*material.biomedical, *others)
    ]
    counts = bags(texts, len(words), power=0)
    used = np.unique(counts.indices)
    counts, of_used = counts[:, used], of_words[used]
    sign = np.repeat([1.0, -1.0], [len(material.biomedical), len(others)])
    importance = np.append(np.ones(len(material.biomedical)), other_weights)

    def weigh(rows: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        return np.exp((rows @ coefficients.reshape(-1, 2).astype(np.float32)).clip(-15, 15))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        weights = weigh(of_used, coefficients)
        sums = counts @ weights + 1
        margins = sign * SHARPNESS * np.log(sums[:, 0] / sums[:, 1])
        slopes = (-SHARPNESS * sign * importance * expit(-margins))[:, None] * [1, -1] / sums
        gradient = (((counts.T @ slopes.astype(np.float32)) * weights).T @ of_used).T.ravel()
        value = importance @ np.logaddexp(0, -margins) + PENALTY * coefficients @ coefficients / 2
        return value, gradient + PENALTY * coefficients

    start = np.zeros(2 * of_words.shape[1])
    return weigh(of_words, minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120}).x)


def lexicon(words: Sequence[str], weights: np.ndarray, terms: list[Text]) -> WordWeights:
    """Spellings that share a hash take the weights of the commonest."""
    hashes, first = np.unique(hashed(words), return_index=True)
    kept = ~np.isin(hashes, hashed(FOREIGN_FUNCTION_WORDS))
    borrowed = [
        pair
        for term in (*terms, *map(str.split, BORROWED))
        for pair in pairwise(term)
        if pair[0] in FOREIGN_FUNCTION_WORDS and pair[1] not in FOREIGN_FUNCTION_WORDS
    ]
    return WordWeights(
        hashes[kept],
        (weights[first[kept]].T * WEIGHT_SCALE).round().clip(0, 65535).astype(np.uint16, order="C"),
        np.unique(pair_hashes(*map(hashed, zip(*borrowed, strict=True)))),
        np.zeros(0, np.uint64),
    )


def main(wordnet: str, *corpora: str) -> None:
    material = gather(Path(wordnet), [Path(corpus) for corpus in corpora])
    words = material.words()
    built = lexicon(words, fit(words, features(words, material), material), material.terms)
    built.clinical = clinical_terms(list(load_vocabulary(BUNDLED_MODEL)), built)
    built.save(BUNDLED_LEXICON)


if __name__ == "__main__":
    main(*sys.argv[1:])
