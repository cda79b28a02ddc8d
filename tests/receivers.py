"""A real SMTP server and a real HTTP receiver for alerts."""

import email
import email.policy
import json
import socket

import pytest
from aiosmtpd.controller import Controller
from pages import classic


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Mailbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    mails = Mailbox()
    server = Controller(mails, hostname="127.0.0.1", port=free_port())
    server.start()
    mails.target = (
        f'\n[alerts.mail]\nurl = "mailto://127.0.0.1:{server.port}?from=monitor@example.com&to=team@example.com"\n'
    )
    yield mails
    server.stop()


@pytest.fixture
def hook(site):
    class Hook(list):
        def target(self, name="hook"):
            return f'\n[alerts.{name}]\nurl = "json://127.0.0.1:{site.server_port}/{name}"\n'

        def receive(self, request):
            self.append(json.loads(request.body))
            return "{}"

        def titles(self):
            return [message["title"] for message in self]

    messages = Hook()
    site.routes["/hook"] = messages.receive
    return messages


def checks(space, *pages):
    for html in pages:
        space.site.answer(classic(html) if isinstance(html, list) else html)
        space.run_all()
