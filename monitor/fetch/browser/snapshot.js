// The DOM as XML, with open shadow roots in it. The elements are kept in the same order, to be acted on later.
({ limits, visibility }) => {
  const work = window[Symbol.for("recordmon")];
  const [parts, elements, frames] = [[], [], []];
  const size = { nodes: 0, depth: 0, size: 0 };
  const escapes = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;" };
  const escaped = (text, special) => {
    size.size += text.length;
    return size.size > limits.size ? "" : text.replace(special, (character) => escapes[character] ?? " ");
  };
  const [inText, inValue] = [/[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]/g, /[&<>"\x00-\x1f\ufffe\uffff]/g];
  const notName = /^[^A-Za-z_]|[^A-Za-z0-9_.-]/g;
  // A form's controls hide its own properties when they are named "attributes" or "firstChild".
  const read = (node, name) => (node instanceof HTMLFormElement ? Reflect.get(Element.prototype, name, node) : node[name]);

  const attributes = (node, tag) => {
    let written = "";
    for (const name of Element.prototype.getAttributeNames.call(node)) {
      if (name === "xmlns" || name.search(notName) >= 0 || (name === "value" && node.type === "password")) continue;
      let value = Element.prototype.getAttribute.call(node, name) ?? "";
      // In the whole page's tree, a frame's links would be resolved against the wrong address.
      if (window !== top && (name === "href" || name === "src") && value[0] !== "#") {
        value = URL.parse(value, document.baseURI)?.href ?? value;
      }
      written += ` ${name}="${escaped(value, inValue)}"`;
    }
    return tag === "base" && window !== top ? "" : written;
  };

  // What style sheets do to an amount: they strike it out, hide it among what is shown, or give it a size.
  const styleOf = (node) => {
    if (node instanceof HTMLFormElement || node.childElementCount > 3 || node.hasAttribute("_style")) return "";
    if (node.firstElementChild?.firstElementChild?.firstElementChild?.firstElementChild) return "";
    const text = node.textContent.trim();
    if (text.length > 40 || !/\d/.test(text)) return "";
    const isMoney = /\p{Sc}/u.test(text);
    if (!isMoney && !node.className) return "";
    const style = getComputedStyle(node);
    if (style.textDecorationLine.includes("line-through")) return ' _style=";text-decoration:line-through"';
    if (!isMoney) return "";
    if (style.display === "none") return node.parentElement?.checkVisibility() ? ' _style=";display:none"' : "";
    return node.firstElementChild ? "" : ` _style=";font-size:${Math.round(parseFloat(style.fontSize))}px"`;
  };

  const write = (node, depth) => {
    size.depth = Math.max(size.depth, depth);
    if (++size.nodes > limits.nodes || depth > limits.depth) return;
    if (node instanceof Text) return parts.push(escaped(node.data, inText));
    if (!(node instanceof Element)) return parts.push("<!---->");
    if (work.isFilteredOut(node)) return;
    const tag = read(node, "localName").replace(notName, "_");
    const place = elements.push(node) - 1;
    parts.push(`<${tag}${tag === "noscript" ? "" : attributes(node, tag) + styleOf(node)}>`);
    const shadow = read(node, "shadowRoot");
    if (shadow) {
      elements.push(node);
      parts.push("<shadow-root>");
      for (const inner of shadow.childNodes) write(inner, depth + 2);
      parts.push("</shadow-root>");
    }
    if (tag === "iframe" || tag === "frame") {
      if (node.offsetWidth >= 200 && node.offsetHeight >= 100) frames.push(place), parts.push(`<?frame ${place}?>`);
    } else if (tag !== "noscript") {
      for (let inner = read(node, "firstChild"); inner; inner = read(inner, "nextSibling")) {
        if (!shadow || inner.assignedSlot) write(inner, depth + 1);
      }
    }
    parts.push(`</${tag}>`);
  };
  write(document.documentElement, 0);

  work.elements = elements;
  const isShown = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
  return {
    size,
    xml: size.nodes > limits.nodes || size.size > limits.size ? "" : parts.join("").toWellFormed(),
    elements: elements.length,
    frames,
    unseen: visibility ? elements.flatMap((element, place) => (isShown(element) ? [] : [place])).join(" ") : "",
    failures: work.failures,
    not_found: work.notFound.slice(0, 50).map((request) => request.slice(0, 4000).toWellFormed()),
    live: work.live || Boolean(navigator.serviceWorker?.controller),
  };
}
