// Runs before the page's own scripts, and keeps count of work that may yet bring results.
(() => {
  const work = {
    requests: new Set(),
    repeats: new Set(),
    timers: new Map(),
    shadows: new Set(),
    workers: 0,
    answers: 0,
    failures: 0,
    notFound: [], // each such request, with what it sent
    unauthorized: false,
    filtered: new Set(), // the records that were displayed when the keyword was typed
    live: false, // it has a source of data that cannot be asked again by plain HTTP
  };
  Object.defineProperty(window, Symbol.for("recordmon"), { value: work });

  // Trackers fail all the time, so trouble counts only on the page's own domain.
  const domain = (host) => host.split(".").slice(-2).join(".");
  const isOwn = (address) => domain(URL.parse(address, location.href)?.hostname ?? "") === domain(location.hostname);

  // An address that is asked for again and again is polling, which never ends.
  work.asked = new Map();
  const begin = (address) => {
    const key = String(address).replace(/\d{6,}/g, "");
    work.asked.set(key, (work.asked.get(key) ?? 0) + 1);
    const [set, token] = [work.asked.get(key) > 2 ? work.repeats : work.requests, { own: isOwn(address) }];
    set.add(token);
    return () => (work.requests.delete(token), work.repeats.delete(token));
  };
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  const until = (promise, end) => (promise.then(end, end), promise);
  const answered = (address, status, body) => {
    if (status > 0 && status < 400) work.answers++;
    else if (!isOwn(address)) return;
    else if (status === 404) work.notFound.push(`${address} ${body instanceof FormData ? [...body] : (body ?? "")}`);
    else work.failures++, (work.unauthorized ||= status === 401);
  };

  wrap(window, "fetch", (call, self, args) => {
    const [address, response] = [args[0]?.url ?? args[0], call.apply(self, args)];
    response.then(
      (it) => answered(address, it.type.startsWith("opaque") ? 200 : it.status, args[1]?.body),
      (error) => error.name === "AbortError" || answered(address, 0),
    );
    return until(response, begin(address));
  });
  for (const name of ["json", "text", "arrayBuffer"]) {
    wrap(Response.prototype, name, (call, self, args) => until(call.apply(self, args), begin(`${self.url}#${name}`)));
  }
  addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && answered(target.src, 0), true);
  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, self, args) => (addresses.set(self, args[1]), call.apply(self, args)));
  wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
    self.addEventListener("loadend", begin(addresses.get(self)), { once: true });
    const note = () => answered(addresses.get(self), self.status, args[0]);
    for (const end of ["load", "error"]) self.addEventListener(end, note);
    return call.apply(self, args);
  });
  wrap(window, "setTimeout", (call, self, args) => {
    const id = call.apply(self, args);
    if (!(args[1] > 5000)) work.timers.set(id, performance.now() + (Number(args[1]) || 0));
    return id;
  });
  wrap(window, "clearTimeout", (call, self, args) => (work.timers.delete(args[0]), call.apply(self, args)));
  wrap(Element.prototype, "attachShadow", (call, self, args) => {
    const root = call.apply(self, args);
    if (root.mode === "open") work.shadows.add(root);
    return root;
  });
  for (const name of ["Worker", "SharedWorker", "WebSocket", "EventSource"]) {
    window[name] = new Proxy(window[name], {
      construct: (kind, args, target) => (work.workers++, (work.live = true), Reflect.construct(kind, args, target)),
    });
  }
  if (navigator.serviceWorker) {
    wrap(ServiceWorkerContainer.prototype, "register", (call, self, args) => ((work.live = true), call.apply(self, args)));
  }
  // The next page has been asked for.
  addEventListener("beforeunload", () => work.requests.add({}));
})();
