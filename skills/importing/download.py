"""Fetching one file over https, or over http from this machine."""

import time

import httpx2

from core.errors import NaseemError
from core.git import LOOPBACK, display_url

TIMEOUT_SECONDS = 30.0
MOST_REDIRECTS = 5


def download(url: str, limit: int) -> bytes:
    """Stops reading just past `limit`, so that the caller can tell a file that is too large."""
    try:
        first = httpx2.URL(url)
        # No proxy is used for this machine, but the certificates that the environment names still are.
        trusted = httpx2.create_ssl_context()
        with httpx2.Client(timeout=TIMEOUT_SECONDS, verify=trusted, trust_env=not _is_local(first)) as client:
            request = client.build_request("GET", first)
            for _ in range(MOST_REDIRECTS + 1):
                # A site must not be able to send Naseem on to a service on this machine.
                if not (_is_local(first) if _is_local(request.url) else request.url.scheme == "https"):
                    raise NaseemError(f"Cannot use {display_url(str(request.url))}: give an https URL.")
                response = client.send(request, stream=True)
                if response.next_request is None:
                    return _body(response, limit)
                response.close()
                request = response.next_request
            raise NaseemError(f"Could not fetch {display_url(url)}: too many redirects.")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise NaseemError(f"Could not fetch {display_url(url)}: {error or 'no answer'}.") from error


def _is_local(url: httpx2.URL) -> bool:
    return url.host in LOOPBACK or f"[{url.host}]" in LOOPBACK


def _body(response: httpx2.Response, limit: int) -> bytes:
    address, deadline = display_url(str(response.url)), time.monotonic() + TIMEOUT_SECONDS
    if response.status_code != 200:
        raise NaseemError(f"Could not fetch {address}: {response.status_code} {response.reason_phrase}.")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            break
        if time.monotonic() > deadline:
            raise NaseemError(f"Could not fetch {address} within {TIMEOUT_SECONDS:g} seconds.")
    is_page = body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))
    if is_page and not response.url.path.endswith(".html"):
        raise NaseemError(f"{address} is a web page. Give the address of the raw file.")
    return bytes(body)
