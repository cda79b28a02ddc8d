// Stops a page, so that nothing it has planned can hang the tab's next visit.
(keepSession) => {
  for (let id = setTimeout(() => {}), last = Math.max(0, id - 10000); id > last; id--) clearInterval(id);
  stop();
  if (!keepSession && origin !== "null") sessionStorage.clear();
}
