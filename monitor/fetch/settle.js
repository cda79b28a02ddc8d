// Waits until the results are there and have stopped changing, then returns the DOM's nodes.
async ({ records, limit, maxNodes }) => {
  const work = window[Symbol.for("recordmon")];
  const matches = (xpath) => {
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i));
  };

  // Digits are left out of the comparison, so that a ticking clock is no change.
  const look = () => {
    const texts = records.flatMap(matches).map((node) => (node.textContent ?? "").trim());
    const present = texts.some(Boolean);
    const state = present ? texts.join("\n").replace(/\d+/g, "0") : document.getElementsByTagName("*").length;
    return { present, state };
  };

  // How many milliseconds without a change it takes to believe that none is coming.
  const patience = (present, now) => {
    for (const [id, due] of work.timers) if (due < now - 30) work.timers.delete(id);
    if (work.requests.size || document.querySelector("[aria-busy=true]")) return present ? 5000 : limit;
    if (document.readyState !== "complete") return present ? 2000 : 6000;
    const soon = [...work.timers.values()].some((due) => !present || due < now + 2000);
    if (soon || work.repeats.size) return present ? 2100 : 5100;
    if (work.workers) return present ? 500 : 3000;
    return present || !document.scripts.length ? 0 : 600;
  };

  let changed = true;
  new MutationObserver(() => (changed = true)).observe(document, { subtree: true, childList: true, characterData: true });
  const start = performance.now();
  let [last, since, calm, ticker] = [{}, start, 0];
  const settled = await new Promise((resolve) => {
    ticker = setInterval(() => {
      const now = performance.now();
      const seen = changed ? look() : last;
      if (seen.state !== last.state) [since, calm] = [now, 0];
      [last, changed] = [seen, false];
      // Three calm looks in a row, so that the gap between a response and its rendering is not taken for the end.
      calm = now - since >= patience(seen.present, now) ? calm + 1 : 0;
      if (calm >= 3) resolve(true);
      else if (now - start > limit) resolve(now - since > limit / 2 && !work.requests.size);
    }, 20);
  });
  clearInterval(ticker);

  const nodes = [];
  for (const stack = [[document.documentElement, 0]]; stack.length && nodes.length <= maxNodes + 1; ) {
    const [node, depth] = stack.pop();
    if (node.nodeType === Node.TEXT_NODE) nodes.push([depth, "#text", node.data]);
    else if (node.nodeType !== Node.ELEMENT_NODE) nodes.push([depth, "#comment", ""]);
    else {
      // A form's controls hide its own properties when they are named "attributes" or "localName".
      const read = (name) => Reflect.get(Element.prototype, name, node);
      nodes.push([depth, read("localName"), Object.fromEntries([...read("attributes")].map((a) => [a.name, a.value]))]);
      if (read("localName") === "noscript") continue;
      for (let inner = read("lastChild"); inner; inner = inner.previousSibling) stack.push([inner, depth + 1]);
    }
  }
  return { settled, nodes: JSON.stringify(nodes) };
}
