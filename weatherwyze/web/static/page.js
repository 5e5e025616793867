// Keeps a page fresh, says when it cannot, and does the few small things that need a script.
(() => {
  const REFRESH_MS = 30_000;
  const READY_MS = 4_000;
  const byId = (id) => document.getElementById(id);

  // The board's days are the reader's, and a first visit is drawn before the server knows their zone.
  const zone = `wwz_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
  if (!document.cookie.includes(zone)) window.addEventListener("load", refresh);
  document.cookie = `${zone}; path=/; max-age=31536000; samesite=lax`;

  function refresh() {
    if (byId("live")) htmx.trigger(byId("live"), "refresh");
  }
  setInterval(refresh, REFRESH_MS);

  // A watch that stops must show sooner than the next refresh, and this question costs far less than one.
  let readiness = "ready";
  async function askIfReady() {
    if (!byId("live") || document.hidden) return;
    try {
      const { status } = await (await fetch("/readyz", { cache: "no-store" })).json();
      if (status !== readiness) refresh();
      readiness = status;
    } catch {
      // The next refresh says that the server cannot be reached.
    }
  }
  setInterval(askIfReady, READY_MS);
  window.addEventListener("online", refresh);
  window.addEventListener("pageshow", (event) => event.persisted && refresh());
  document.addEventListener("visibilitychange", () => document.hidden || refresh());

  for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
    document.addEventListener(failure, ({ detail }) => {
      // What the page shows has been deleted, and the page itself will say so.
      if (detail.xhr.status === 404) location.reload();
      else byId("offline").hidden = false;
    }, { capture: true }); // before expiry.js, which asks whether the ribbon is up
  }
  document.addEventListener("htmx:afterSwap", () => (byId("offline").hidden = true));

  // Slots speak of the site, work and alerts that they were found under.
  let basis = byId("live")?.dataset.basis;
  document.addEventListener("htmx:afterSwap", () => {
    if (byId("live")?.dataset.basis !== basis) byId("slots-found")?.replaceChildren();
    basis = byId("live")?.dataset.basis;
  });

  for (const link of document.querySelectorAll('.back[href="/"]')) link.search = sessionStorage.getItem("board") ?? "";

  // Over plain HTTP the browser would drop the session's cookie without a word.
  if (byId("insecure")) byId("insecure").hidden = window.isSecureContext;

  // The server cuts off a file that is too large, and the browser would then show only a broken connection.
  document.querySelector("[data-most-megabytes]")?.addEventListener("change", ({ target }) => {
    const { mostMegabytes, tooLarge } = target.dataset;
    target.setCustomValidity(target.files[0]?.size > mostMegabytes * 1e6 ? tooLarge : "");
  });

  const dropArea = document.querySelector(".drop");
  dropArea?.addEventListener("dragover", (event) => event.preventDefault());
  dropArea?.addEventListener("drop", (event) => {
    event.preventDefault();
    dropArea.control.files = event.dataTransfer.files;
    dropArea.control.dispatchEvent(new Event("change"));
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-print]")) window.print();
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  });
})();
