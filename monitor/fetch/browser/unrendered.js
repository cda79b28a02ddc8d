// Laying a page out and painting it is half of a visit's cost, so neither is done until a script could tell.
(() => {
  const work = window[Symbol.for("recordmon")];
  const sheet = new CSSStyleSheet();
  const workOutStyles = Document.prototype.getAnimations.bind(document);
  // Returns whether that is new. A transition needs the styles as they were before it, so those are worked out at once.
  work.render = () => {
    if (sheet.disabled) return false;
    sheet.disabled = true;
    workOutStyles();
    return true;
  };
  work.whileRendered = (look) => {
    const isNew = work.render();
    const seen = look();
    sheet.disabled = !isNew;
    return seen;
  };
  sheet.disabled = window !== top || location.hash !== ""; // a fragment makes the page scroll
  if (sheet.disabled) return;
  sheet.replaceSync(":root { content-visibility: hidden !important }");
  document.adoptedStyleSheets = [sheet];

  const events = /animation|transition|scroll|resize|focus|visibilityauto/i;
  const measuring = new RegExp(
    "^(client|offset|scroll|caret|(inner|outer)Text|focus|animate|checkVisibility|computedStyleMap|elements?FromPoint|" +
      `get(.*Rects?|Animations|BBox|ComputedStyle|Selection|Entries.*)$|startViewTransition|on.*(${events.source}))`,
  );
  const restyling = /^(class(Name|List)|style|dataset|hidden|inert|(set|remove|toggle)Attribute.*|.*Popover)$/;

  const rendering = (original, isNeeded = () => true) =>
    new Proxy(original, {
      apply: (call, self, args) => (isNeeded(self, ...args) && work.render(), Reflect.apply(call, self, args)),
      construct: (kind, args, target) => (work.render(), Reflect.construct(kind, args, target)),
    });
  const watch = (owner, names, isNeeded) => {
    for (const name of Object.getOwnPropertyNames(owner).filter((name) => names.test(name))) {
      const member = Object.getOwnPropertyDescriptor(owner, name);
      for (const part of ["get", "set", "value"]) {
        if (typeof member[part] === "function") member[part] = rendering(member[part], isNeeded);
      }
      Reflect.defineProperty(owner, name, member);
    }
  };
  watch(window, measuring);
  watch(window, /^(Intersection|Resize|Performance)Observer$/);
  watch(EventTarget.prototype, /^addEventListener$/, (_, name) => events.test(name));
  for (const kind of [Document, Range, Performance, SVGGraphicsElement]) watch(kind.prototype, measuring);
  for (const kind of [Element, HTMLElement, SVGElement]) {
    watch(kind.prototype, measuring);
    watch(kind.prototype, restyling, (element) => element?.isConnected && document.body);
  }
})();
