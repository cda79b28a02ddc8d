// Laying a page out and painting it is half of a visit's cost, so neither is done until a script could tell.
(() => {
  const work = window[Symbol.for("recordmon")];
  const sheet = new CSSStyleSheet();
  work.render = () => !sheet.disabled && (sheet.disabled = true); // whether that is new
  work.whileRendered = (look) => {
    const wasRendered = sheet.disabled;
    work.render();
    const seen = look();
    sheet.disabled = wasRendered;
    return seen;
  };
  if (window !== top || location.hash) return;
  sheet.replaceSync(":root { content-visibility: hidden !important }");
  document.adoptedStyleSheets = [sheet];

  const events = /animation|transition|scroll|resize|focus|visibilityauto/i;
  const members = new RegExp(
    "^(client|offset|scroll|caret|(inner|outer)Text|focus|animate|checkVisibility|computedStyleMap|elements?FromPoint|" +
      `get(.*Rects?|Animations|BBox|ComputedStyle|Selection|Entries.*)$|startViewTransition|on.*(${events.source}))`,
  );
  const rendering = (original, isNeeded = () => true) =>
    new Proxy(original, {
      apply: (call, self, args) => (isNeeded(...args) && work.render(), Reflect.apply(call, self, args)),
      construct: (kind, args, target) => (work.render(), Reflect.construct(kind, args, target)),
    });
  const kinds = [Element, HTMLElement, SVGGraphicsElement, Document, Range, Performance];
  for (const owner of [window, ...kinds.map((kind) => kind.prototype)]) {
    for (const name of Object.getOwnPropertyNames(owner).filter((name) => members.test(name))) {
      const member = Object.getOwnPropertyDescriptor(owner, name);
      for (const part of ["get", "set", "value"]) {
        if (typeof member[part] === "function") member[part] = rendering(member[part]);
      }
      Reflect.defineProperty(owner, name, member);
    }
  }
  for (const name of ["IntersectionObserver", "ResizeObserver", "PerformanceObserver"]) {
    window[name] = rendering(window[name]);
  }
  const listening = EventTarget.prototype;
  listening.addEventListener = rendering(listening.addEventListener, (name) => events.test(name));
})();
