"""Words for the people studied, as the check tags that NLM's indexing rules give them."""

import numpy as np

from meshtag.arrays import Array, find_sorted, members_of
from meshtag.text.tokens import BREAK, Tokens, word_hash

_WORDS = {
    "D007231": "newborn neonate neonatal preterm",  # Infant, Newborn
    "D007223": "infant infancy baby toddler",  # Infant
    "D002675": "preschool preschooler toddler kindergarten",  # Child, Preschool
    "D002648": "child childhood pediatric schoolchild schoolchildren kid pupil",  # Child
    "D000293": "adolescent adolescence teenager teenage teen youth puberty",  # Adolescent
    "D055815": "undergraduate",  # Young Adult
    "D000328": "adult adulthood",  # Adult
    "D008875": "midlife menopausal postmenopausal perimenopausal",  # Middle Aged
    "D000368": "elderly elder geriatric senior pensioner octogenarian nonagenarian centenarian",  # Aged
    "D000369": "octogenarian nonagenarian centenarian",  # Aged, 80 and over
    "D005260": "female woman girl mother maternal she her",  # Female
    "D008297": "male man boy father he his",  # Male
    "D011247": "pregnant pregnancy gestation gestational prenatal antenatal",  # Pregnancy
}
_PEOPLE = (
    "adult patient outpatient inpatient people person individual woman man participant subject population "
    "resident veteran worker volunteer respondent student nurse physician caregiver survivor user driver"
)
_BEFORE_PEOPLE = {"D000368": "older", "D055815": "young"}
_HUMANS = "D006801"
TAGS = (*_WORDS, _HUMANS)


def _table(words: dict[str, str]) -> tuple[Array, Array]:
    """The sorted hashes of the words, and for each of them which of `TAGS` it gives."""
    pairs = np.array([(word_hash(word), TAGS.index(ui)) for ui, own in words.items() for word in own.split()])
    hashes, rows = np.unique(pairs[:, 0].astype(np.uint32), return_inverse=True)
    tags = np.zeros((len(hashes), len(TAGS)), np.float32)
    tags[rows, pairs[:, 1]] = 1
    return hashes, tags


_ALONE, _MODIFIERS = _table(_WORDS | {_HUMANS: _PEOPLE}), _table(_BEFORE_PEOPLE)


def subject_words(tokens: Tokens) -> Array:
    """Records by title and abstract by `TAGS`: how many words speak for the tag."""
    counts = np.zeros((len(tokens), 2, len(TAGS)), np.float32)
    places, rows = members_of(_ALONE[0], tokens.word)
    tags = _ALONE[1][rows]
    people = tags[:, -1:] * (tokens.flags[places - 1, None] & BREAK == 0)
    for distance in (1, 2):  # "older outpatients", "older Chinese adults"
        rows, found = find_sorted(_MODIFIERS[0], tokens.word[np.maximum(places - distance, 0)])
        tags = tags + _MODIFIERS[1][rows] * found[:, None] * people
    np.add.at(counts, (tokens.row[places], 1 - tokens.in_title[places]), tags)
    return counts
