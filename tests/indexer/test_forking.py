import multiprocessing
import subprocess
import sys

import pytest

from meshtag import Citation, Indexer, MeshtagError
from meshtag.forking import CAN_FORK
from meshtag.indexer import forking
from meshtag.indexer.forking import ForkingIndexer
from tests import toy

pytestmark = [
    pytest.mark.skipif(not CAN_FORK, reason="this system does not fork"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]

KINDS = [
    Citation(title="Lecanemab in early Alzheimer's disease", journal="Neurology", year=2023),
    Citation(title="Inhaled budesonide for asthma", abstract="A randomised trial in children aged 6 to 12."),
    Citation(title="Tratamiento del asma en los niños de las zonas rurales"),
    Citation(title="A thesis on malaria", abstract="Bed nets prevent malaria in children. " * 300),
    Citation(),
]


@pytest.fixture
def early(monkeypatch):
    monkeypatch.setattr(forking, "LEAST_RECORDS", 40)


def whole(results):
    return [(c, h, h.supplementary, h.publication_types, h.warnings, h.mesh_year) for c, h in results]


@pytest.mark.parametrize("options", [{}, {"explain": True, "limit": 4, "check_tags": False}])
def test_workers_give_the_results_of_one_thread(early, options):
    records, workers = KINDS * 9, set()

    def watched(results):
        for result in results:
            workers.update(multiprocessing.active_children())
            yield result

    indexer = ForkingIndexer.load()
    found = whole(watched(indexer.index(records, jobs=2, **options)))
    assert found == whole(Indexer(indexer.stored).index(records, **options))
    assert len(workers) == 2 and not multiprocessing.active_children()


@pytest.mark.parametrize("count", [0, 1, 39, 40, 41, 80, 900])
def test_what_was_read_before_a_failure_is_not_lost(early, toy_model, count):
    records, found = toy.citations(count), []

    def failing():
        yield from records
        raise MeshtagError("damaged")

    with pytest.raises(MeshtagError, match="damaged"):
        found.extend(citation for citation, _ in ForkingIndexer.load(toy_model).index(failing(), jobs=3))
    assert found == records and not multiprocessing.active_children()


def test_a_long_file_on_standard_input_comes_out_whole(toy_model, tmp_path):
    path = tmp_path / "long.jsonl"
    toy.write_corpus(path, toy.citations(3 * forking.LEAST_RECORDS))

    def output(jobs):
        command = [sys.executable, "-m", "meshtag", "index", "--model", toy_model, "--format", "jsonl"]
        with path.open("rb") as stream:
            return subprocess.run([*command, "--jobs", jobs], stdin=stream, capture_output=True, check=True)

    one, two = output("1"), output("2")
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)
    assert two.stdout.count(b"\n") == 3 * forking.LEAST_RECORDS
