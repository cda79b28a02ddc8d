// Before the page is acted on: from here on, only other records are news, and a request is no repeat.
([records, startsSearch]) => {
  const work = window[Symbol.for("recordmon")];
  work.render();
  work.before = work.textOf?.(records).join("\n");
  if (startsSearch) {
    [work.unsearched, work.answers] = [work.before, 0];
    work.filtered = new Set(work.matches?.(records).filter((node) => node.checkVisibility?.()));
  }
  work.failures = 0;
  work.notFound = [];
  work.asked.clear();
  for (const token of work.requests) work.requests.delete(token), work.repeats.add(token); // they are being held open
  // No other window can be opened.
  for (const element of document.querySelectorAll("[target=_blank]")) element.removeAttribute("target");
}
