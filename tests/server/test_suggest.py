"""Our own routes that keep nothing, and the batching behind them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from meshtag import Citation, __version__
from meshtag.server.batcher import BATCH, WORTH_A_THREAD, Batcher, IndexOptions
from tests.server.harness import SUGGEST, refusal
from tests.server.scripted import ASTHMA, ScriptedIndexer


def test_health(api):
    assert api.get("/api/health").json() == {"version": __version__, "mesh_year": 2024, "threshold": 0.5}


def test_the_whole_result(api):
    result = api.post("/api/suggest", json=ASTHMA | {"explain": True}).json()
    assert [heading["name"] for heading in result["headings"]] == ["Asthma", "Humans", "Budesonide", "Child"]
    assert (result["publication_types"], result["mesh_year"]) == (["Review"], 2024)
    asthma = result["headings"][0]
    assert asthma["major"]
    assert asthma["uri"] == "http://id.nlm.nih.gov/mesh/" + asthma["ui"]
    assert asthma["qualifiers"] == [{"name": "drug therapy", "score": 0.7, "major": True}]
    assert asthma["evidence"]["matches"][0] == {"field": "title", "start": 15, "end": 21, "text": "asthma"}
    assert asthma["evidence"]["similar"] == ["12345"]


def test_a_misspelt_key_is_refused(api):
    assert "abstrct" in refusal(api.post("/api/suggest", json={"abstrct": "asthma"}), 400)


def test_search_finds_entry_terms(api):
    found = api.get("/api/mesh", params={"q": "pulmonary dis"}).json()[0]
    assert (found["name"], found["term"]) == ("Lung Diseases", "Pulmonary Disease")
    assert found["positions"] == [
        {"tree_number": "C08.381", "path": ["Diseases", "Respiratory Tract Diseases"]}
    ]
    assert found["allowable_qualifiers"] == ["drug therapy", "epidemiology", "surgery"]


def test_openapi_lists_the_routes_that_must_stay(api):
    paths = api.get("/openapi.json").json()["paths"]
    ours = {f"{method} {path}" for path, methods in paths.items() for method in methods if "/api/" in path}
    assert ours >= {
        "get /api/health",
        "post /api/suggest",
        "get /api/mesh",
        "get /api/reviews/files",
        "post /api/reviews/files",
        "delete /api/reviews/files/{file_id}",
        "get /api/reviews/records",
        "post /api/reviews/records",
        "get /api/reviews/records/{record_id}",
        "put /api/reviews/records/{record_id}",
        "get /api/reviews/export",
    }
    assert not any("422" in route["responses"] for methods in paths.values() for route in methods.values())


def test_concurrent_clients_each_get_their_own_answer(api):
    words = ["Asthma", "Malaria", "Pneumonia", "Budesonide"] * 8
    with ThreadPoolExecutor(16) as clients:
        replies = clients.map(lambda word: api.post(SUGGEST, data={"text": word}).json(), words)
    assert [reply["results"][0]["label"] for reply in replies] == words


def test_the_documents_of_a_request_are_one_batch(api):
    api.indexer.batches.clear()
    api.post(f"{SUGGEST}-batch", json={"documents": [{"text": "asthma"}] * 32}).raise_for_status()
    assert api.indexer.batches == [32]


def while_busy(requests, cancel=(), jobs=1):
    """Make the requests while the model is held in an earlier one; give the batches and the results."""
    indexer = ScriptedIndexer()

    async def main():
        batcher = Batcher(indexer, jobs)
        indexer.open.clear()
        batcher.suggest(Citation(), IndexOptions())
        await asyncio.to_thread(indexer.entered.wait)
        results = []
        for title, options in requests:
            results.append(batcher.suggest(Citation(title=title), options))
            await asyncio.sleep(0)
        for index in cancel:
            results[index].cancel()
        indexer.open.set()
        return await asyncio.gather(*results, return_exceptions=True)

    # In a thread, because Playwright may hold this one's event loop.
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(asyncio.run, main()).result()
    return indexer.batches[1:], results


def test_requests_that_arrive_while_the_model_is_busy_are_joined():
    batches, _ = while_busy([("asthma", IndexOptions())] * (BATCH + 5))
    assert batches == [BATCH, 5]


def test_a_second_thread_starts_only_for_a_batch_that_is_worth_it():
    batches, _ = while_busy([("asthma", IndexOptions())] * (WORTH_A_THREAD + 3), jobs=2)
    assert sorted(batches) == [3, WORTH_A_THREAD]


def test_only_requests_with_the_same_options_are_joined():
    batches, results = while_busy([("asthma in children", IndexOptions(limit)) for limit in (1, 2, 1, 2, 1)])
    assert batches == [3, 2]
    assert list(map(len, results)) == [1, 2, 1, 2, 1]


@pytest.mark.parametrize(("middle", "cancel"), [("poison", []), ("asthma", [1]), ("poison", [1])])
def test_one_request_that_fails_or_leaves_harms_no_other(middle, cancel):
    _, (first, lost, last) = while_busy(
        [(word, IndexOptions()) for word in ("asthma", middle, "malaria")], cancel
    )
    assert (first[0].name, last[0].name) == ("Asthma", "Malaria")
    assert isinstance(lost, asyncio.CancelledError if cancel else RuntimeError)


def test_a_fault_in_the_model_is_a_503_and_is_logged(api, caplog):
    refusal(api.post(SUGGEST, data={"text": "poison"}), 503)
    assert "a fault in the model" in caplog.text
