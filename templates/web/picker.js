// The copy of the page says what was clicked, the server works out what that means, and the copy is told what to mark.
const copy = document.querySelector("iframe");
const panel = () => document.getElementById("panel");
const mark = () => copy.contentWindow.postMessage(JSON.parse(panel().dataset.marks), "*");

let turn = Promise.resolve();
const send = (values) => {
  const step = async () => {
    panel().setAttribute("aria-busy", "true");
    const [page] = await fetchPage(location.pathname, { method: "POST", body: new URLSearchParams(values) });
    if (!page.getElementById("panel")) return location.reload();
    const focused = document.activeElement.id;
    panel().replaceWith(page.getElementById("panel"));
    document.getElementById(focused)?.focus();
    mark();
  };
  turn = turn.then(step).catch(() => location.reload());
};

addEventListener("message", ({ source, data }) => {
  if (source !== copy.contentWindow) return;
  if (data === "ready") return mark();
  const aim = document.querySelector("[name=aim]:checked").value;
  send({ do: "click", aim, place: data.place, text: data.text });
});
mark();

document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.hasAttribute("data-step")) return;
    event.preventDefault();
    const values = new FormData(event.target);
    if (event.submitter?.name) values.set(event.submitter.name, event.submitter.value);
    send(values);
  },
  true,
);
document.addEventListener("change", ({ target }) => {
  if (target.form?.hasAttribute("data-step")) send(new FormData(target.form));
});

// Saving waits for a name that is still on its way to the server.
document.addEventListener("click", async (event) => {
  if (!event.target.closest("#save button")) return;
  event.preventDefault();
  event.target.setAttribute("aria-busy", "true");
  await turn;
  if (!document.querySelector("#panel [role=alert][data-edit]")) document.getElementById("save").submit();
  else event.target.removeAttribute("aria-busy");
});
