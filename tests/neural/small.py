"""Networks small enough to train in a second."""

from meshtag.models.base import Task
from meshtag.models.options import parse_options
from meshtag.models.registry import method_class
from meshtag.neural.corpus import Corpus
from tests import toy

_SHARED = {"dimensions": 16, "min_records": 1, "epochs": 2, "batch_size": 25, "learning_rate": 0.02}
_SHARED |= {"word_vectors": "random", "device": "cpu"}
_XML = {"filters": 8, "chunks": 2, "bottleneck": 32}
SIZES = {
    "xml-cnn": _XML,
    "hxml-cnn": _XML,
    "textcnn": {"filters": 8},
    "hgcn4mesh": {"frequent": 10, "chunk": 8, "shortlist": 4, "candidates": 12},
}


def settings(method, **changes):
    return _SHARED | SIZES[method] | changes


def options(method, **changes):
    return parse_options(method_class(method).Options, settings(method, **changes))


def task(folder, records=None, **more):
    """50 records, which also serve for validation."""
    records = records or toy.citations(50)
    folder.mkdir(exist_ok=True)
    return Task(records, records, toy.VOCABULARY, folder, **more)


def trained(method, task, **changes):
    return method_class(method).train(task, options(method, **changes))


def prepared(method, task, **changes):
    """The corpus and the untrained objective."""
    corpus = Corpus(task, options(method, **changes))
    return corpus, method_class(method).prepare(corpus, corpus.options)[0]
