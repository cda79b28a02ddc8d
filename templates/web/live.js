// While a check runs, the parts marked data-live are brought up to date. What a person is typing is not among them.
const fetchPage = async (url, options = {}) => {
  const response = await fetch(url, { ...options, headers: { "X-Refresh": "yes" } });
  return [new DOMParser().parseFromString(await response.text(), "text/html"), response];
};

const takeOver = (page) => {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    const isOpen = part.querySelector("details[open]");
    if (fresh && !isOpen && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  document.title = page.title;
  document.body.toggleAttribute("data-checking", page.body.hasAttribute("data-checking"));
};

let timer;
const follow = () => {
  clearTimeout(timer);
  if (!document.body.hasAttribute("data-checking")) return;
  timer = setTimeout(async () => {
    try {
      const [page, response] = await fetchPage(location.href);
      if (response.ok) takeOver(page);
    } finally {
      follow();
    }
  }, 700);
};
follow();

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-stay")) return;
  event.preventDefault();
  const [page, response] = await fetchPage(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (!response.ok) return form.submit();
  takeOver(page);
  follow();
});

// A form that takes a while says so.
document.addEventListener("submit", (event) => {
  if (!event.defaultPrevented && event.target.method === "post") event.submitter?.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[aria-busy]")) button.removeAttribute("aria-busy");
});
