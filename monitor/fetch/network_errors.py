"""Network errors in plain words, whichever fetcher met them."""

import re

_MEANINGS = {
    "CERT|certificate|SSL|TLS": "the site's certificate is not trusted, or no secure connection could be made",
    "NAME_NOT_RESOLVED|not known|name resolution|nodename|No address": "no host has the site's name",
    "PROXY|TUNNEL|SOCKS": "the proxy could not be reached, or refused the request",
    "TIMED_OUT|Timeout": "the site did not answer in time",
    "TOO_MANY_REDIRECTS": "the address redirects in a circle",
    "REFUSED|UNREACHABLE|DISCONNECTED$|ConnectError": "the site could not be reached",
    "RESET|CLOSED|EMPTY_RESPONSE|INCOMPLETE|MISMATCH|ReadError|WriteError|RemoteProtocol": "the connection broke off",
    "InvalidURL|UnsupportedProtocol|Unicode|IDNA|INVALID_URL|UNSAFE_PORT": "the address cannot be opened",
}


def in_plain_words(error: str) -> str:
    """The error is the name and text of httpx's exception, or Chromium's code."""
    meanings = (meaning for pattern, meaning in _MEANINGS.items() if re.search(pattern, error, re.I))
    return next(meanings, "the page could not be loaded")
