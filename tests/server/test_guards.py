"""Who may reach the reviews, how large a body may be, and what a bad request is told."""

import http.client
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from meshtag.server import guards
from tests.server.harness import EXPORT, FILES, RECORDS, SUGGEST, TOKEN, accept, in_thread, refusal
from tests.server.scripted import RIS, ScriptedIndexer

JSON = {"Content-Type": "application/json"}


def review_routes(api):
    """Every route under /api/reviews, so that a new one is covered too."""
    paths = api.get("/openapi.json").json()["paths"]
    routes = [
        (method.upper(), path.format(file_id=1, record_id=1))
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/api/reviews/")
    ]
    assert len(routes) >= 8
    return routes


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example"},
        {"Host": "other.example", "Origin": "http://other.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "[::1"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"X-Forwarded-Host": "library.example"},
        {"X-Forwarded-Proto": "https"},
        {"Forwarded": "for=192.0.2.1"},
        {"Via": "1.1 proxy"},
        {"X-Real-IP": "192.0.2.1"},
        {"CF-Connecting-IP": "192.0.2.1"},
    ],
    ids=str,
)
def test_another_site_cannot_use_the_reviews(api, headers):
    for method, path in review_routes(api):
        reply = api.request(method, path, headers=headers, json={"title": "Asthma"})
        refusal(reply, 403)
        assert "access-control-allow-origin" not in reply.headers
    assert api.files() == []


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "LOCALHOST", "[::1]"])
def test_our_own_page_can(api, name):
    host = f"{name}:{api.port}"
    assert api.get(FILES, headers={"Host": host, "Origin": f"http://{host}"}).is_success


def test_cors_is_open_on_the_annif_routes_alone(api):
    origin = {"Origin": "https://catalogue.example", "Host": "annif.example"}
    asking = origin | {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    for reply in (
        api.post(SUGGEST, data={"text": "asthma"}, headers=origin),
        api.get("/v1/projects/unknown", headers=origin),
        api.options(f"{SUGGEST}-batch", headers=asking),
    ):
        assert reply.headers["access-control-allow-origin"] == "*"
    for path in (FILES, "/api/suggest", "/api/health", "/"):
        assert "access-control-allow-origin" not in api.options(path, headers=asking).headers
        assert "access-control-allow-origin" not in api.get(path, headers=origin).headers


def test_the_page_cannot_be_framed_or_load_from_elsewhere(api):
    policy = api.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_a_token_guards_the_reviews_and_nothing_else(tmp_path):
    with in_thread(ScriptedIndexer(), tmp_path / "reviews.sqlite", TOKEN) as api:
        for method, path in review_routes(api):
            for wrong in (b"", b"Bearer wrong", b"Bearer \xe4", f"Basic {TOKEN}".encode()):
                reply = api.request(method, path, headers={"Authorization": wrong}, json={})
                assert "token" in refusal(reply, 401)
        assert api.post(SUGGEST, data={"text": "asthma"}).is_success
        assert api.get("/api/health").is_success
        right = {"Authorization": f"Bearer {TOKEN}", "Host": "library.example"}
        assert api.get(FILES, headers=right | {"Origin": "https://library.example"}).is_success
        refusal(api.get(FILES, headers=right | {"Origin": "https://other.example"}), 403)


@pytest.mark.parametrize(
    ("path", "limit"),
    [(SUGGEST, guards.ANNIF_BODY_LIMIT), ("/api/suggest", guards.BODY_LIMIT), (FILES, guards.FILE_LIMIT)],
)
def test_an_oversized_body_is_refused_before_a_byte_of_it_is_sent(api, path, limit):
    connection = http.client.HTTPConnection("127.0.0.1", api.port, timeout=10)
    connection.request("POST", path, headers={"Content-Length": str(limit + 1)})
    reply = connection.getresponse()
    assert (reply.status, reply.getheader("content-type")) == (413, "application/problem+json")
    assert f"{limit // 10**6} MB" in json.load(reply)["detail"]
    connection.close()


@pytest.mark.parametrize("path", [SUGGEST, f"{SUGGEST}-batch", "/api/suggest", FILES])
def test_a_chunked_body_is_refused_when_it_outgrows_the_limit(api, monkeypatch, path):
    for limit in ("BODY_LIMIT", "ANNIF_BODY_LIMIT", "FILE_LIMIT"):
        monkeypatch.setattr(guards, limit, 1000)
    refusal(api.post(path, content=iter([RIS] * 10)), 413)
    assert api.files() == []


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b"1" * 5000,
        b'{"\\ud800": 1}',
        b"null",
        b'{"title": "\\ud800", "documents": [{"text": "\\ud800"}]}',
        b'{"threshold": NaN, "revision": 1e999}',
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_body_is_a_400(api, body):
    record = api.upload()[0]
    for route in (
        "POST /api/suggest",
        f"POST {SUGGEST}-batch",
        f"POST {RECORDS}",
        f"PUT {RECORDS}/{record}",
        f"PATCH {RECORDS}/{record}",
    ):
        refusal(api.request(*route.split(), content=body, headers=JSON), 400)


def test_other_bad_requests(api):
    refusal(api.get("/nowhere"), 404)
    refusal(api.get("/static/%2e%2e/app.py"), 404)
    refusal(api.get("/static/%00"), 404)
    refusal(api.get(SUGGEST), 405)
    refusal(api.get(f"{RECORDS}/{2**64}"), 400)
    refusal(api.post(SUGGEST, content=b"text=a" + b"&b=c" * 2000), 400)
    assert "application/json" in refusal(api.post("/api/suggest", data={"title": "Asthma"}), 400)


TEXT = st.text(max_size=8) | st.sampled_from(["asthma", "D001249", "surgery", "Review", "csv", "\0", "1"])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT


def objects(names, **nested):
    """Objects with some of these keys, each holding any scalar or what the route expects."""
    optional = dict.fromkeys(names.split(), SCALARS) | {k: v | SCALARS for k, v in nested.items()}
    return st.fixed_dictionaries({}, optional=optional)


CHOSEN = st.lists(objects("name major"), max_size=2)
DECISIONS = st.lists(objects("ui name major", qualifiers=CHOSEN).map(accept("Asthma").__or__), max_size=2)
FIELDS = st.sampled_from(["state", "star", "qualifier", "type", "finished"])
OPERATIONS = st.lists(objects("ui name value was", field=FIELDS), max_size=2)
DOCUMENTS = st.lists(objects("text document_id", metadata=objects("title")), max_size=2)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.data())
def test_no_request_is_a_server_error(api, data):
    def draw(names, **nested):
        return data.draw(objects(names, **nested))

    record = api.post(RECORDS, json={"title": "Asthma"}).json()["id"]
    review = {"revision": 0} | draw("finished", decisions=DECISIONS, publication_types=st.lists(TEXT))
    for reply in (
        api.post(SUGGEST, data=draw("text limit threshold language metadata_title")),
        api.post(SUGGEST, content=b"text=" + data.draw(st.binary(max_size=20))),
        api.post(f"{SUGGEST}-batch", content=json.dumps(draw("", documents=DOCUMENTS)), headers=JSON),
        api.post("/api/suggest", content=json.dumps(draw("title limit threshold explain")), headers=JSON),
        api.post(RECORDS, content=json.dumps(draw("title abstract")), headers=JSON),
        api.put(f"{RECORDS}/{record}", content=json.dumps(review), headers=JSON),
        api.patch(f"{RECORDS}/{record}", content=json.dumps(draw("id", operations=OPERATIONS)), headers=JSON),
        api.post(FILES, params=draw("name format encoding"), content=RIS[: data.draw(st.integers(0, 200))]),
        api.get("/api/mesh", params=draw("q limit")),
        api.get(RECORDS, params=draw("file order finished offset limit q after before include")),
        api.get(EXPORT, params=draw("file format unfinished")),
    ):
        assert reply.status_code < 500, reply.request
        if not reply.is_success:
            refusal(reply, reply.status_code)
