"""The repair of search boxes and next-page links across the scorecard's real redesigns. No page is opened in a browser.

    PYTHONPATH=SCORECARD:training python benchmarks/controls.py

The corpus has no labels for controls, so rules supply them: a search box is a text field that holds the page's
keyword, and a next link has rel="next". That attribute is then removed from both pages,
and the old selector matches nothing.
"""

from collections import Counter

from corpus_cases import load, page_of

from monitor.config.site import DEFAULT_THRESHOLD
from monitor.extract.wrapper import Selector
from monitor.induce.control_repair import Control, repair_control
from monitor.signature.controls import Controls, role_of


def search_boxes(page):
    keyword = page.keyword.casefold().strip()
    fields = (each for each in page.root.iter("input", "textarea") if each.get("type") != "hidden")
    return [
        each
        for each in fields
        if keyword and role_of(each) == "text" and each.get("value", each.text or "").casefold().strip() == keyword
    ]


def next_links(page):
    links = page.root.xpath("//a[@rel='next'][@href]")
    for link in links:
        del link.attrib["rel"]
    addresses = {link.get("href") for link in links}
    return links + [each for each in page.root.iter("a") if each.get("href") in addresses]


def main():
    tally = Counter()
    for case in load()[0]:
        for kind in (search_boxes, next_links) if case.suite in ("redesign-search", "same-results") else ():
            old, new = page_of(case.before[-1]), page_of(case.page)
            if (was := kind(old)) and (right := kind(new)):
                control = Control(Selector(xpath="//gone"), Controls(old).signature(was[0]))
                found = repair_control(new, control, lambda element: True)
                if found is None:
                    tally[kind.__name__, "none"] += 1
                    continue
                twins = {Controls(new).outline(each).identity for each in right}
                verdict = "applied" if found.confidence >= DEFAULT_THRESHOLD else "proposed"
                is_right = found.control.signature.identity in twins
                tally[kind.__name__, f"{verdict}, {'right' if is_right else 'wrong'}"] += 1
    for (kind, verdict), count in sorted(tally.items()):
        print(f"{kind}: {verdict}: {count}")


if __name__ == "__main__":
    main()
