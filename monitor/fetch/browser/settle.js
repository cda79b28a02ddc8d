// Waits until what is wanted is there and has stopped changing. `settled` is false if time ran out first.
async ({ wanted, limit, control, news }) => {
  const work = window[Symbol.for("recordmon")];
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
  }
  const matches = (xpath) => {
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i));
  };
  const shadows = () => [...work.shadows].filter((root) => root.host.isConnected);
  work.isFilteredOut = (node) => work.filtered.has(node) && !node.checkVisibility();
  work.matches = (xpaths) => xpaths.flatMap(matches).filter((node) => !work.isFilteredOut(node));
  work.textOf = (xpaths) => work.matches(xpaths).map((node) => (node.textContent ?? "").trim());

  // Digits are compared apart from the rest, since they may be a clock's.
  const look = () => {
    const texts = work.textOf(wanted);
    const text = texts.join("\n");
    const present = control
      ? wanted.flatMap(matches).some((node) => node.checkVisibility?.())
      : texts.some(Boolean) && !(news && text === work.before);
    const shown = [...(present ? texts : []), ...shadows().map((root) => root.textContent)];
    const size = present ? "" : document.getElementsByTagName("*").length;
    return { present, shown, state: size + shown.join("\n").replace(/\d+/g, "0") };
  };

  // The first change of a record's digits may be its price arriving, and quick ones may count up to it.
  // A clock is known by its gaps, and a stopwatch by going on.
  const counting = new Set();
  let [firstCount, lastCount] = [Infinity, -Infinity];
  const hasNewNumber = (before, shown, now) => {
    const moved = [...shown.keys()].filter((place) => shown[place] !== before[place]);
    if (!moved.length || now - firstCount > Math.min(5000, limit / 3)) return false;
    [firstCount, lastCount] = [Math.min(firstCount, now), now];
    const known = counting.size;
    for (const place of moved) counting.add(place);
    return counting.size > known;
  };

  // How many milliseconds without a change it takes to believe that none is coming.
  const patience = (present, now) => {
    for (const [id, due] of work.timers) if (due < now - 30) work.timers.delete(id);
    if (work.requests.size || document.querySelector("[aria-busy=true]")) return present ? 5000 : limit;
    if (document.readyState !== "complete") return present ? 2000 : 6000;
    const soon = [...work.timers.values()].some((due) => !present || due < now + 2000);
    if (soon || work.repeats.size) return present ? (control ? 300 : 2100) : 5100;
    if (work.workers) return present ? 500 : 3000;
    return present || !document.scripts.length ? 0 : 600;
  };

  // A frame or a handler in the markup may wait to be displayed, and so may records that have not come.
  const waiting = "iframe, frame, object, embed, [onanimationstart], [onanimationend], [ontransitionend], [onfocus]";
  const needsRendering = (present) => (!present && isIdle()) || document.querySelector(waiting);
  const isIdle = () => document.readyState === "complete" && !work.requests.size;

  let changed = true;
  const observer = new MutationObserver(() => (changed = true));
  const attributes = control || work.filtered.size > 0;
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes });
  const start = performance.now();
  let [last, since, calm, ticker] = [{}, start, 0];
  const settled = await new Promise((resolve) => {
    ticker = setInterval(() => {
      const now = performance.now();
      const seen = changed || work.shadows.size ? look() : last;
      const isNewlyRendered = needsRendering(seen.present) && work.render();
      const isOther = seen.state !== last.state || hasNewNumber(last.shown, seen.shown, now);
      if (isOther || isNewlyRendered) [since, calm] = [now, 0];
      [last, changed] = [seen, false];
      // Three calm looks in a row, so that the gap between a response and its rendering is not taken for the end.
      calm = now - since >= patience(seen.present, now) && now - lastCount > 250 ? calm + 1 : 0;
      if (calm >= 3) resolve(true);
      else if (now - start > limit) resolve(now - since > limit / 2 && !work.requests.size);
    }, 20);
  });
  clearInterval(ticker);
  observer.disconnect();
  const isAsBefore = Boolean(news && work.unsearched) && work.textOf(wanted).join("\n") === work.unsearched;
  const present = work.matches(wanted).length > 0;
  return {
    settled,
    present,
    encoding: document.characterSet,
    pending: [...work.requests].filter((token) => token.own).length,
    unauthorized: work.unauthorized && !present && !control && wanted.length > 0,
    unanswered: isAsBefore && (work.failures > 0 || !work.answers),
  };
}
