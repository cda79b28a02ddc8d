// Outlines the records and brings the first into view, for a screenshot.
(xpath) => {
  window[Symbol.for("recordmon")]?.render();
  const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  for (let i = 0; i < found.snapshotLength; i++) {
    found.snapshotItem(i).style?.setProperty("outline", "3px solid #e11d74", "important");
    found.snapshotItem(i).style?.setProperty("outline-offset", "-2px", "important");
  }
  const top = found.snapshotItem(0)?.getBoundingClientRect?.().top ?? 0;
  if (top > innerHeight / 2) scrollBy({ top: top - innerHeight / 4, behavior: "instant" });
}
