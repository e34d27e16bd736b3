"""Requests that are tried again, and downloads that resume and never leave a partial file in place."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Self, TypeVar

import httpx
import tenacity

from meshtag import __version__
from meshtag.errors import MeshtagError
from meshtag.files import check_unprotected, writing
from meshtag.progress import SILENT, Progress

T = TypeVar("T")

ATTEMPTS = 6
FIRST_WAIT = 1.0  # seconds; it doubles with each attempt
_LONGEST_WAIT = 120.0
# EFetch answers 400 for these, though the request is sound. Its messages may have + for a space.
_BACKEND_FAULT = re.compile(r"(?i)external[\s+]viewer[\s+]error|proxy_stream")

_SERVICES = {
    "MESHTAG_PUBMED_URL": "https://ftp.ncbi.nlm.nih.gov/pubmed",
    "MESHTAG_MESH_URL": "https://nlmpubs.nlm.nih.gov/projects/mesh",
    "MESHTAG_EUTILS_URL": "https://eutils.ncbi.nlm.nih.gov/entrez/eutils",
}


def base_url(variable: str) -> str:
    """A service's address: NLM's, unless the environment variable names a mirror."""
    return (os.environ.get(variable) or _SERVICES[variable]).rstrip("/")


class ServiceError(MeshtagError):
    """A service cannot be reached, or does not give what was asked for."""


class NotOnServer(ServiceError):
    """The service has no such file."""


class TransientError(Exception):
    """A failure that another attempt may not meet. `wait` is the pause that the server asked for."""

    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


def is_html(start: bytes) -> bool:
    return re.search(rb"(?i)<(!doctype )?html", start[:512]) is not None


_trusted = cache(httpx.create_ssl_context)  # loading the certificates takes longer than most requests


class Client:
    """A connection to NLM; use it in a `with` block."""

    def __init__(self, progress: Progress = SILENT) -> None:
        self.progress = progress
        agent = {"User-Agent": f"meshtag/{__version__}"}
        timeout = httpx.Timeout(90, connect=15)
        self._http = httpx.Client(headers=agent, timeout=timeout, follow_redirects=True, verify=_trusted())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def retry(self, url: str, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it stops raising `Passing`, with ever longer pauses."""

        def failure(state: tenacity.RetryCallState) -> TransientError:
            error = state.outcome and state.outcome.exception()
            assert isinstance(error, TransientError)
            return error

        back_off = tenacity.wait_exponential(FIRST_WAIT) + tenacity.wait_random(0, FIRST_WAIT / 2)
        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception_type(TransientError),
                stop=tenacity.stop_after_attempt(ATTEMPTS),
                wait=lambda state: min(max(back_off(state), failure(state).wait), _LONGEST_WAIT),
                before_sleep=lambda state: self.progress.note(f"{url}: {failure(state)}; trying again"),
                reraise=True,
            )(attempt)
        except TransientError as error:
            raise ServiceError(f"{url}: {error}; gave up after {ATTEMPTS} attempts") from error

    def once(self, url: str, form: Mapping[str, str] | None = None) -> bytes:
        """One attempt at a GET, or with `form` a POST."""
        with self._response("GET" if form is None else "POST", url, form=form) as response:
            return response.read()

    def download(self, url: str, path: Path, check: Callable[[Path], None]) -> None:
        """Fetch `url` as `path`, which exists only once `check` has passed the whole of it.

        The bytes gather in `NAME.part`, where a later attempt or run takes them up. If `check` raises,
        they are dropped.
        """
        check_unprotected(path)
        part = path.with_name(f"{path.name}.part")

        def attempt() -> None:
            self._extend(url, part)
            try:
                check(part)
            except (TransientError, MeshtagError):
                part.unlink()
                raise
            part.replace(path)

        with writing(path):
            self.retry(url, attempt)

    def _extend(self, url: str, part: Path) -> None:
        size = part.stat().st_size if part.exists() else 0
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={size}-"} if size else {})
        with self._response("GET", url, headers=headers) as response:
            if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE and size:
                return
            with part.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as stream:
                for block in response.iter_raw():
                    stream.write(block)
                stream.flush()
                os.fsync(stream.fileno())

    @contextmanager
    def _response(
        self,
        method: str,
        url: str,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, url, data=form, headers=headers) as response:
                _judge(response, url)
                yield response
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
            raise ServiceError(f"{url}: {error}") from error
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise TransientError(f"cannot connect ({error or 'timed out'})") from error
        except httpx.RequestError as error:
            raise TransientError(f"the connection broke ({error or 'timed out'})") from error


def _judge(response: httpx.Response, url: str) -> None:
    status = response.status_code
    cause = f"HTTP {status} {response.reason_phrase}".strip()
    if status in (408, 429) or status >= 500:
        wait = response.headers.get("Retry-After", "")
        raise TransientError(cause, float(wait) if wait.isdecimal() else 0.0)
    if status == httpx.codes.NOT_FOUND:
        raise NotOnServer(f"{url}: {cause}")
    if not response.is_success and not (status == 416 and "Range" in response.request.headers):
        said = re.search(
            r'(?i)"error"\s*:\s*"([^"\n]+)|<error>\s*([^<\n]+)', response.read().decode(errors="replace")
        )
        cause += f": {said[1] or said[2]}" if said else ""
        if said and _BACKEND_FAULT.search(response.text):
            raise TransientError(cause)
        raise ServiceError(f"{url}: {cause}")
