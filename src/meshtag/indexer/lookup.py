"""A search for headings that uses what a model has learned about words."""

import numpy as np

from meshtag.arrays import Array
from meshtag.citation import Citation
from meshtag.mesh import Vocabulary
from meshtag.mesh.search import Search, Senses
from meshtag.models.dictionary import Dictionary
from meshtag.models.embedding import Embedding
from meshtag.models.stack import Stack
from meshtag.models.storage import StoredModel
from meshtag.text import Batch
from meshtag.text.subjects import TAGS, subject_words

_OF_SUBJECT_WORD = 0.5  # as a synonym of its check tag
_LONGEST_QUERY = 300  # characters that the model reads


def heading_search(stored: StoredModel, vocabulary: Vocabulary | None = None) -> Search:
    """A search of the model's vocabulary, or of another year's.

    It uses the model's dictionary for synonyms, and its embedding for related words, if it has them.
    """
    model, trained = stored.model, stored.vocabulary
    vocabulary = trained if vocabulary is None else vocabulary
    members = list(model.base.generators.values()) if isinstance(model, Stack) else [model]
    numbers = np.array([trained.numbers.get(ui, -1) for ui in vocabulary.uis], np.int64)

    def renumbered(values: Array) -> Array:
        return np.where(numbers >= 0, values[numbers], 0)

    def senses(query: str) -> Senses:
        synonym = similarity = np.zeros(len(trained))
        query = query[:_LONGEST_QUERY]
        # People type acronyms in small letters, and words in capitals.
        batch = stored.batch([Citation(title=form) for form in (query.lower(), query.upper())])
        for member in members:
            if isinstance(member, Dictionary):
                synonym = np.maximum(_synonym(member, batch, len(trained)), _check_tag(batch, trained))
            elif isinstance(member, Embedding):
                similarity = member.embed(batch.counts).cosines(member.descriptors).max(axis=0)
        return Senses(renumbered(synonym), renumbered(similarity))

    return Search(vocabulary, renumbered(stored.counts), senses)


def _synonym(dictionary: Dictionary, batch: Batch, descriptors: int) -> Array:
    """The score of each descriptor that has a whole title as a term."""
    prediction, bounds = dictionary.predict(batch, 20), batch.tokens.bounds
    mentions, scores = prediction.mentions, prediction.scores.toarray()
    whole = (mentions.start == bounds[2 * mentions.row]) & (mentions.end == bounds[2 * mentions.row + 1] - 1)
    synonym = np.zeros(descriptors)
    np.maximum.at(synonym, mentions.label[whole], scores[mentions.row[whole], mentions.label[whole]])
    return synonym


def _check_tag(batch: Batch, vocabulary: Vocabulary) -> Array:
    """The same for the age or sex that a lone word stands for in indexing."""
    synonym, counts = np.zeros(len(vocabulary)), subject_words(batch.tokens)[0, 0, :-1]
    if batch.tokens.bounds[1] == 2:  # the word and the break after it
        tags = (vocabulary.numbers.get(TAGS[column]) for column in np.flatnonzero(counts))
        synonym[[tag for tag in tags if tag is not None]] = _OF_SUBJECT_WORD
    return synonym
