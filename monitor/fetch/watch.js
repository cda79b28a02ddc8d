// Runs before the page's own scripts, and keeps count of work that may yet bring results.
(() => {
  const work = { requests: new Set(), repeats: new Set(), timers: new Map(), workers: 0 };
  Object.defineProperty(window, Symbol.for("recordmon"), { value: work });

  // An address that is asked for again and again is polling, which never ends.
  const asked = new Map();
  const begin = (address) => {
    const key = String(address).replace(/\d{6,}/g, "");
    asked.set(key, (asked.get(key) ?? 0) + 1);
    const [set, token] = [asked.get(key) > 2 ? work.repeats : work.requests, {}];
    set.add(token);
    return () => set.delete(token);
  };
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  const until = (promise, end) => (promise.then(end, end), promise);

  wrap(window, "fetch", (call, self, args) => until(call.apply(self, args), begin(args[0]?.url ?? args[0])));
  for (const name of ["json", "text", "arrayBuffer"]) {
    wrap(Response.prototype, name, (call, self, args) => until(call.apply(self, args), begin(`${name} ${self.url}`)));
  }
  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, self, args) => (addresses.set(self, args[1]), call.apply(self, args)));
  wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
    self.addEventListener("loadend", begin(addresses.get(self)), { once: true });
    return call.apply(self, args);
  });
  wrap(window, "setTimeout", (call, self, args) => {
    const id = call.apply(self, args);
    if (!(args[1] > 5000)) work.timers.set(id, performance.now() + (Number(args[1]) || 0));
    return id;
  });
  wrap(window, "clearTimeout", (call, self, args) => (work.timers.delete(args[0]), call.apply(self, args)));
  for (const name of ["Worker", "WebSocket", "EventSource"]) {
    window[name] = new Proxy(window[name], {
      construct: (kind, args, target) => (work.workers++, Reflect.construct(kind, args, target)),
    });
  }
})();
