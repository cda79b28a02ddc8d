"""A site's cookies and local storage, which both fetchers share, and which may be kept in a file."""

import json
import logging
from http.cookiejar import Cookie, CookieJar
from pathlib import Path
from typing import Any

from monitor.store.files import write_whole

log = logging.getLogger(__name__)
State = dict[str, list[dict[str, Any]]]  # Playwright's storage state


class Cookies:
    def __init__(self, owner: int) -> None:
        self.owner = owner  # a digest of the address and login that they belong to
        self.jar = CookieJar()
        self._origins: list[dict[str, Any]] = []
        self._saved: State | None = None

    @property
    def state(self) -> State:
        return {"cookies": [_for_browser(each) for each in self.jar if not each.is_expired()], "origins": self._origins}

    def replace(self, state: Any) -> None:
        cookies = list(map(_for_jar, state["cookies"]))
        self.jar.clear()
        for cookie in cookies:
            self.jar.set_cookie(cookie)
        self._origins = state.get("origins", self._origins)

    def load(self, path: Path) -> None:
        try:
            if (state := json.loads(path.read_text(encoding="utf-8")))["owner"] == self.owner:
                self.replace(state)
            self._saved = self.state
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("%s cannot be read, so the site starts a new session.", path)

    def save(self, path: Path) -> None:
        state = self.state
        if state != self._saved and (self._saved or any(state.values())):
            try:
                write_whole(path, json.dumps({"owner": self.owner, **state}), private=True)
                self._saved = state
            except OSError as error:
                log.warning("The session was not saved to %s: %s", path, error)


def _for_browser(cookie: Cookie) -> dict[str, Any]:
    same_site = (cookie.get_nonstandard_attr("SameSite") or "Lax").capitalize()
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain.removesuffix(".local") if cookie.domain.count(".") == 1 else cookie.domain,
        "path": cookie.path,
        "expires": min(cookie.expires or -1, 2**35),
        "secure": cookie.secure,
        "httpOnly": cookie.has_nonstandard_attr("HttpOnly"),
        "sameSite": same_site if same_site in ("Strict", "None") else "Lax",
    }


def _for_jar(cookie: dict[str, Any]) -> Cookie:
    domain, is_wide = cookie["domain"], cookie["domain"].startswith(".")
    return Cookie(
        version=0,
        name=cookie["name"],
        value=cookie["value"],
        port=None,
        port_specified=False,
        domain=domain if "." in domain else f"{domain}.local",  # as the jar names a host without dots
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=cookie["path"],
        path_specified=True,
        secure=cookie["secure"],
        expires=int(cookie["expires"]) if cookie["expires"] > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={"SameSite": cookie["sameSite"]} | ({"HttpOnly": ""} if cookie["httpOnly"] else {}),
    )
