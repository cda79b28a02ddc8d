"""A person's browser, on the dashboard of a real `serve`."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from monitor.fetch.browser.chromium import find_browser

_FOR_OPERATORS = re.compile(r"(?<![\w-])--[a-z]+|`|\w+Error\b|ERR_|\b(?:next_page|max_pages|alert_when)\b|\[web\]")


@pytest.fixture
def visit(serve, space):
    """Starts the daemon and opens the link that it prints. Any breach of the content security policy fails the test."""
    complaints, call = [], space.call
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright, ThreadPoolExecutor(1) as apart:
        space.call = lambda *args: apart.submit(call, *args).result()  # Playwright has this thread's event loop
        context = playwright.chromium.launch(executable_path=find_browser(None)).new_context()
        context.on("console", lambda said: "Content Security Policy" in said.text and complaints.append(said.text))
        context.on("dialog", lambda dialog: complaints.append("a script ran"))
        context.on("weberror", lambda error: complaints.append(str(error.error)))

        def start():
            tab = context.new_page()
            tab.goto(re.search(r"Dashboard: (\S+)", serve().log.read_text())[1])
            tab.home = tab.url
            return tab

        yield start
    assert complaints == []


def click(tab, name, role="link", exact=False):
    tab.get_by_role(role, name=name, exact=exact).first.click()


def press(tab, name):
    click(tab, name, "button")


def shows(tab, text):
    """And says nothing that only the command line or the config file would make sense of."""
    expect(tab.locator("main")).to_contain_text(text, use_inner_text=True)
    assert not _FOR_OPERATORS.search(tab.locator("main").inner_text())


def go(tab, path=""):
    return tab.goto(tab.home + path)


def another(tab, path):
    other = tab.context.new_page()
    other.home = tab.home
    go(other, path)
    return other


def titles(tab):
    return [text.strip() for text in tab.locator("td.main a:first-child").all_inner_texts()]
