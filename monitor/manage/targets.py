"""Adding, trying and removing alert targets. An address that is typed in is a secret, and stays out of the config."""

import os
import re
from collections.abc import Collection, Sequence
from itertools import count
from urllib.parse import quote, urlencode

import tomlkit

from monitor.alerts.failure import Failure
from monitor.alerts.messages import Alert
from monitor.alerts.sending import is_webhook, send, service_for
from monitor.config import Config
from monitor.config.secrets import secrets_path, stored_secrets
from monitor.errors import UsageError
from monitor.manage.config_file import ConfigFile, require_no_variable
from monitor.store.files import write_whole
from monitor.store.workspace import Workspace

_MAIL_ADDRESS = re.compile(r"[^\s@,;<>]+@[^\s@,;<>]+")


def mail_url(server: str, user: str, password: str, to: str, sender: str = "") -> str:
    """With a login, the connection is encrypted."""
    recipients = re.split(r"[\s,;]+", to.strip())
    sender = sender.strip() or (user.strip() if "@" in user else recipients[0])
    if not all(map(_MAIL_ADDRESS.fullmatch, [*recipients, sender])):
        raise UsageError("a mail address looks like name@example.com")
    if not re.fullmatch(r"[\w.-]+(?::\d{1,5})?", server := server.strip()):
        raise UsageError("a mail server looks like smtp.example.com, or smtp.example.com:587")
    settings = {"from": sender, "to": ",".join(recipients), "smtp": server.partition(":")[0]}
    if not user.strip():
        return f"mailto://{server}?{urlencode(settings, quote_via=quote)}"
    settings |= {"user": user.strip(), "pass": password, "mode": "ssl" if server.endswith(":465") else "starttls"}
    return f"mailtos://{server}?{urlencode(settings, quote_via=quote)}"


def add(config: Config, name: str, url: str, topics: Sequence[str], sites: Sequence[str]) -> None:
    file = ConfigFile(config.path)
    if name in file.require_valid().settings.alerts:
        raise UsageError(f"there is a target {name} already; choose another name")
    if not topics:
        raise UsageError("choose what it is to be told")
    require_no_variable(topics, sites)
    if not is_usable(url.strip()):
        raise UsageError("that is not the address of one service that alerts can be sent to")
    stored = stored_secrets(config.path)
    variable = free_variable(f"ALERT_{name}", stored)
    settings = {"url": f"${{{variable}}}", "topics": list(topics) if len(set(topics)) == 1 else None}
    file.put(("alerts", name), settings | {"sites": list(sites) or None})
    file.check()
    store_secrets(config, stored | {variable: url.strip()})
    file.save()


def is_usable(url: str) -> bool:
    return is_webhook(url) or service_for(url) is not None


def free_variable(purpose: str, stored: Collection[str]) -> str:
    stem = "RECORDMON_" + re.sub(r"\W", "_", purpose.upper(), flags=re.ASCII)
    variables = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(each for each in variables if each not in stored and each not in os.environ)


def remove(workspace: Workspace, name: str) -> None:
    """With its secret, and the alerts that wait for it."""
    file = ConfigFile(workspace.config.path)
    if name in file.require_valid().settings.alerts:
        before = file.text
        file.remove(("alerts", name))
        file.save()
        stored = stored_secrets(file.path)
        unused = {each for each in stored if f"${{{each}}}" in before and f"${{{each}}}" not in file.text}
        if unused:
            store_secrets(workspace.config, {each: secret for each, secret in stored.items() if each not in unused})
    workspace.outbox.drop_target(name)


async def try_out(workspace: Workspace, name: str) -> Failure | None:
    return await send(workspace, name, [Alert("recordmon", "test", f"Alerts reach the target {name}.")])


def store_secrets(config: Config, secrets: dict[str, str]) -> None:
    write_whole(secrets_path(config.path), tomlkit.dumps(secrets), private=True)
