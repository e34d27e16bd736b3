"""Real servers on loopback, in a thread or in a process of their own, and a client for them."""

import os
import re
import ssl
import subprocess
import sys
import threading
import time
import uuid
from contextlib import closing, contextmanager

import httpx

from meshtag.server import listening
from meshtag.server.app import create_app
from meshtag.server.store import Store
from tests.server.scripted import RIS, UI

TOKEN = "a-token-for-the-tests"
FILES, RECORDS, EXPORT = (f"/api/reviews/{name}" for name in ("files", "records", "export"))
SUGGEST = "/v1/projects/mesh/suggest"


class Client(httpx.Client):
    def __init__(self, url, **options):
        # An empty TLS context spares each client the loading of certificates.
        no_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        super().__init__(base_url=url, trust_env=False, verify=no_tls, timeout=30, **options)
        self.url, self.port = url, self.base_url.port

    def files(self):
        return self.get(FILES).raise_for_status().json()["files"]

    def upload(self, content=RIS, name="search.ris", **options):
        """Send a file and wait until it is scored; return its records' ids in file order."""
        file = self.post(FILES, content=content, params={"name": name, **options}).raise_for_status().json()
        self.wait_until_scored()
        return [row["id"] for row in self.get(RECORDS, params={"file": file["id"], "order": "file"}).json()]

    def wait_until_scored(self):
        deadline = time.monotonic() + 30
        while any(file["scored"] < file["records"] for file in self.files()):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def review(self, record):
        return self.get(f"{RECORDS}/{record}").raise_for_status().json()["review"]

    def save(self, record, *decisions, revision=0, **more):
        return self.put(f"{RECORDS}/{record}", json={"revision": revision, "decisions": decisions, **more})

    def change(self, record, *operations, id=None):
        body = {"id": id or str(uuid.uuid4()), "operations": operations}
        return self.patch(f"{RECORDS}/{record}", json=body)

    def decided(self, record):
        """The decisions in MEDLINE's notation; a rejected one is `-Name`."""
        return {spelt(d) if d["accepted"] else f"-{d['name']}" for d in self.review(record)["decisions"]}

    def standing(self, record):
        """The labels and publication types that are accepted, or are the record's own and not rejected."""
        body = self.get(f"{RECORDS}/{record}").json()
        review = body["review"]
        labels = {label["ui"]: label for label in body["existing"] + review["decisions"]}.values()
        types = {*body["existing_publication_types"], *review["publication_types"]}
        return {
            *(spelt(label) for label in labels if label.get("accepted", True)),
            *body["unknown_headings"],
            *(types - set(review.get("rejected_publication_types", ()))),
        }


def spelt(heading):
    qualifiers = heading.get("qualifiers") or []
    star = "*" * (bool(heading.get("major")) and not any(q["major"] for q in qualifiers))
    return "/".join([star + heading["name"], *("*" * q["major"] + q["name"] for q in qualifiers)])


def operation(field, name, value, was=None):
    target = {"name": name} if field == "type" else {"ui": UI[name]}
    return {"field": field, **target, "value": value, "was": was}


def qualify(heading, name, value="plain", was="absent"):
    return operation("qualifier", heading, value, was) | {"name": name}


def accept(name, *qualifiers, major=False):
    """A decision. A qualifier is starred as in MEDLINE: "*surgery"."""
    chosen = [{"name": q.lstrip("*"), "major": q.startswith("*")} for q in qualifiers]
    return {"ui": UI[name], "name": name, "accepted": True, "major": major, "qualifiers": chosen}


def reject(name):
    return accept(name) | {"accepted": False}


def refusal(reply, status):
    """Check that a reply is a problem with this status, and return its detail."""
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.json().keys() == {"type", "title", "status", "detail"}
    assert reply.json()["status"] == status
    return reply.json()["detail"]


@contextmanager
def in_thread(indexer, reviews, token=None, port=0):
    with listening.listen("127.0.0.1", port) as listener, closing(Store(reviews)) as store:
        url = listening.address(listener)
        server = listening.server(create_app(indexer, store, token=token))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with Client(url) as client:
                client.get("/api/health").raise_for_status()
                client.reviews = reviews
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def in_process(*arguments, port=0, env=None):
    """`meshtag serve`. The client has its `process`, and the `page` address that it announced."""
    command = [sys.executable, "-m", "meshtag", "serve", "--port", str(port), *map(str, arguments)]
    environment = {name: value for name, value in os.environ.items() if name != "MESHTAG_TOKEN"} | (env or {})
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            line = process.stderr.readline()
            announced = re.fullmatch(r"Review page: ((http://127\.0\.0\.1:\d+/).*)\n", line)
            assert announced, line + process.stderr.read()
            with Client(announced[2]) as client:
                client.process, client.page = process, announced[1]
                yield client
        finally:
            process.kill()
