"""A stand-in for NLM's servers on the loopback interface, which can be told to fail."""

import gzip
import hashlib
import json
import re
import threading
import time
from collections import defaultdict, namedtuple
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

ERROR_PAGE = b"<!DOCTYPE html><html><body>The page cannot be found.</body></html>"

Request = namedtuple("Request", "path form range time")
Reply = namedtuple("Reply", "status body headers", defaults=[b"", {}])


def article(pmid, title=None, *, year=2024, version=1, method=None, indexed=True, abstract="On asthma."):
    headings = (
        '<MeshHeadingList><MeshHeading><DescriptorName UI="D001249" MajorTopicYN="Y">Asthma</DescriptorName>'
        "</MeshHeading></MeshHeadingList>"
    )
    attribute = f' IndexingMethod="{method}"' if method else ""
    return f"""<PubmedArticle><MedlineCitation{attribute}><PMID Version="{version}">{pmid}</PMID>
<Article><Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue></Journal>
<ArticleTitle>{title or f"Asthma study {pmid}"}</ArticleTitle>
<Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article>
{headings if indexed else ""}</MedlineCitation></PubmedArticle>"""


def deletion(pmid, version=1):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def article_set(records):
    return f'<?xml version="1.0" ?>\n<PubmedArticleSet>{"".join(records)}</PubmedArticleSet>'.encode()


def cut(reply):
    """Promise the whole body, send half, and hang up."""
    headers = reply.headers | {"Content-Length": len(reply.body)}
    return Reply(reply.status, reply.body[: len(reply.body) // 2], headers)


def garbled(reply):
    return reply._replace(body=reply.body[::-1])


def instead(*reply):
    return lambda _: Reply(*reply)


class Nlm(ThreadingHTTPServer):
    """`faults[name]` lists what is to befall the next replies for the file or utility of that name."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, defaultdict(list), []
        self.entered = {}  # PMID -> its entry date, for E-utilities
        self.most_hits, self.rate, self.ranges = 9_999, None, True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, folder, number, records, year=31):
        path = f"/pubmed/{folder}/pubmed{year}n{number:04}.xml.gz"
        self.files[path] = content = gzip.compress(article_set(records))
        name = path.rpartition("/")[2]
        self.files[f"{path}.md5"] = f"MD5({name})= {hashlib.md5(content).hexdigest()}\n".encode()
        return name

    def asked(self, name):
        return [request for request in self.requests if request.path.endswith(name)]

    def answer(self, request):
        if request.path.startswith("/eutils/"):
            if self.rate and sum(request.time - earlier.time < 1 for earlier in self.requests) > self.rate:
                return Reply(429, b'{"error":"API rate limit exceeded"}')
            return self._search(request.form) if "esearch" in request.path else self._fetch(request.form)
        if request.path.endswith("/"):
            names = (path.removeprefix(request.path) for path in self.files if path.startswith(request.path))
            links = "".join(f'<a href="{name}">{name}</a>\n' for name in names)
            return Reply(200, f"<html><h1>Index of {request.path}</h1>{links}</html>".encode())
        if request.path not in self.files:
            return Reply(200, ERROR_PAGE) if request.path.startswith("/mesh/") else Reply(404)
        content = self.files[request.path]
        if request.range and self.ranges:
            start = int(request.range.removeprefix("bytes=").rstrip("-"))
            return Reply(206, content[start:]) if start < len(content) else Reply(416)
        return Reply(200, content)

    def _search(self, form):
        first, last = (
            date.fromisoformat(form.get(key, default).replace("/", "-"))
            for key, default in (("mindate", "0001/01/01"), ("maxdate", "9999/01/01"))
        )
        span = re.search(r"(\d+):(\d+)\[uid]", form["term"])
        low, high = map(int, span.groups()) if span else (0, 10**9)
        hits = [p for p, day in self.entered.items() if first <= day <= last and low <= p <= high]
        hits = sorted(hits, reverse=True) if "asthma" in form["term"] else []
        listed = hits[: min(int(form["retmax"]), self.most_hits)]
        result = {"count": str(len(hits)), "idlist": list(map(str, listed))}
        if "xyzzy" in form["term"]:
            result["errorlist"] = {"phrasesnotfound": ["xyzzy"], "fieldsnotfound": []}
        return Reply(200, json.dumps({"header": {"type": "esearch"}, "esearchresult": result}).encode())

    def _fetch(self, form):
        known = sorted(self.entered.keys() & set(map(int, form["id"].split(","))))
        return Reply(200, article_set(map(article, known)))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        request = Request(self.path, form, self.headers.get("Range"), time.monotonic())
        self.server.requests.append(request)
        reply = self.server.answer(request)
        if faults := self.server.faults[self.path.rstrip("/").rpartition("/")[2]]:
            reply = faults.pop(0)(reply)
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
