"""From a search's address to an entry in the config."""

import re
from urllib.parse import quote, unquote, unquote_plus, urlsplit

import tomlkit

from monitor.errors import UsageError


def template_of(url: str, keyword: str) -> str:
    """The address with {keyword} wherever a search for this keyword has put it."""
    if "{keyword}" in url:
        return url
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc}"
    rest = url[len(origin) :].replace("{", "%7B").replace("}", "%7D")
    wanted = " ".join(keyword.casefold().split())

    def whole_value(found: re.Match[str]) -> str:
        readings = (" ".join(read(found[0]).casefold().split()) for read in (unquote, unquote_plus))
        return "{keyword}" if wanted in readings else found[0]

    # A parameter's value is the likeliest place, then a part of the path, then a part of either.
    for pattern in (r"(?<==)[^&#;]+", r"(?<=/)[^/?#;]+?(?=(?:\.html?)?(?:[/?#;]|$))"):
        if (template := re.sub(pattern, whole_value, rest)) != rest:
            return origin + template
    spelled = r"(?:\+|%20| )".join(f"(?:{re.escape(word)}|{re.escape(quote(word))})" for word in keyword.split())
    template, count = re.subn(
        rf"(?:(?<![a-z0-9])|(?<=%[0-9a-f]{{2}})){spelled}(?![a-z0-9])", "{keyword}", rest, flags=re.I
    )
    if count != 1:
        raise UsageError(
            f"cannot tell where {keyword!r} stands in the address; copy it after searching for just that, "
            "or write {keyword} in its place"
        )
    return origin + template


def with_site(config_text: str, name: str, settings: dict[str, object]) -> str:
    """The config with this site added, or with these of its keys replaced. Comments stay."""
    document = tomlkit.parse(config_text)
    sites = document.get("sites", {})
    if name in sites:
        if "keywords" not in settings:
            sites[name].pop("keywords", None)
        sites[name].update(settings)
    elif isinstance(sites, tomlkit.items.InlineTable):
        sites[name] = settings
    else:  # at the end, where it cannot come between a table and its comments
        return "\n".join(
            filter(str.strip, [config_text.rstrip("\n") + "\n", tomlkit.dumps({"sites": {name: settings}})])
        )
    return tomlkit.dumps(document)
