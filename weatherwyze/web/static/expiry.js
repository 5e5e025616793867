// Greys each verdict at its expiry, ends rulings and counts down waits, with no help from the server.
//
// The browser's clock may be wrong, so it only measures time since the server last told us its own.
(() => {
  const { now, justNow, unknown, lapsed, cutOff } = document.body.dataset;
  const ages = new Intl.RelativeTimeFormat(document.documentElement.lang, { style: "short" });
  const numbers = new Intl.NumberFormat(document.documentElement.lang);
  const all = (selector, root = document) => root.querySelectorAll(selector);

  // The steady clock can stop during sleep, and the wall clock can be set back: the faster one counts.
  let steady = performance.now();
  let wall = Date.now();
  let elapsed = steady;
  function secondsOpen() {
    const [steadyNow, wallNow] = [performance.now(), Date.now()];
    elapsed += Math.max(steadyNow - steady, wallNow - wall);
    [steady, wall] = [steadyNow, wallNow];
    return elapsed / 1000;
  }

  // An answer's time is taken to be that of its request, so a slow answer expires early and never late.
  let serverTimeAtOpening = Number(now);
  const askedAt = new WeakMap();
  document.addEventListener("htmx:beforeSend", ({ detail }) => askedAt.set(detail.xhr, secondsOpen()));
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const told = detail.xhr.getResponseHeader("Server-Time");
    if (told) serverTimeAtOpening = Number(told) - askedAt.get(detail.xhr);
  });

  function endRuling(badge) {
    delete badge.dataset.ruledUntil;
    badge.querySelector(".word").textContent = badge.dataset.plainWord;
  }

  // Flashes can be missed or late, so the end of the wait asks for the crew's word and clears nothing.
  function countDown(clock, serverTime) {
    const left = Math.ceil(clock.dataset.waitUntil - serverTime);
    const time = `${Math.floor(left / 60)}\u00a0min\u00a0${String(left % 60).padStart(2, "0")}\u00a0s`;
    clock.textContent = left > 0 ? clock.dataset.waiting.replace("{time}", time) : clock.dataset.ended;
    if (left <= 0) delete clock.dataset.waitUntil;
  }

  function greyVerdict(verdict) {
    delete verdict.dataset.until;
    all("[data-ruled-until]", verdict).forEach(endRuling);
    for (const mark of [verdict, ...all("[data-status]", verdict)]) mark.dataset.status = "unknown";
    for (const icon of all(".badge use", verdict)) icon.setAttribute("href", "#i-unknown");
    for (const word of all(".badge .word", verdict)) word.textContent = unknown;
    const why = document.getElementById("offline").hidden ? lapsed : `${lapsed} ${cutOff}`;
    for (const sentence of all(".sentence", verdict)) sentence.textContent = why;
  }

  function greyStrip(strip) {
    delete strip.dataset.freshUntil;
    for (const hour of all(":not([data-status=stop])", strip)) hour.dataset.status = "unknown";
    strip.title = strip.ariaLabel = lapsed;
  }

  function addToCount(status, change) {
    const count = document.getElementById(`count-${status}`);
    count.dataset.count = Number(count.dataset.count) + change;
    count.querySelector("b").textContent = numbers.format(count.dataset.count);
  }

  // The counts cover every page of the board, so they come with their own list of expiries.
  function greyCounts(counts, serverTime) {
    const lapses = JSON.parse(counts.dataset.lapses);
    const due = lapses.filter(([at]) => at <= serverTime);
    for (const [, status, bookings] of due) {
      addToCount(status, -bookings);
      addToCount("unknown", bookings);
    }
    if (due.length) counts.dataset.lapses = JSON.stringify(lapses.filter(([at]) => at > serverTime));
  }

  // The sites of the board's other pages have no rows. map.js draws them from `sites`.
  function greySites(holder, serverTime) {
    holder.sites ??= JSON.parse(holder.dataset.otherSites).map(
      ([positions, status, until, id, name]) => ({ positions, status, until, id, name }),
    );
    const due = holder.sites.filter(({ until }) => until && until <= serverTime);
    for (const site of due) Object.assign(site, { status: "unknown", until: null });
    return due.length > 0;
  }

  function ageInWords(seconds) {
    const minutes = Math.floor(Math.max(0, seconds) / 60);
    if (minutes < 1) return justNow;
    if (minutes < 120) return ages.format(-minutes, "minute");
    return minutes < 2880 ? ages.format(-Math.floor(minutes / 60), "hour") : ages.format(-Math.floor(minutes / 1440), "day");
  }

  function tick() {
    const serverTime = serverTimeAtOpening + secondsOpen();
    const expired = [...all("[data-until]")].filter((verdict) => verdict.dataset.until <= serverTime);
    expired.forEach(greyVerdict);
    for (const badge of all("[data-ruled-until]")) if (badge.dataset.ruledUntil <= serverTime) endRuling(badge);
    for (const clock of all("[data-wait-until]")) countDown(clock, serverTime);
    for (const strip of all("[data-fresh-until]")) if (strip.dataset.freshUntil <= serverTime) greyStrip(strip);
    for (const counts of all("[data-lapses]")) greyCounts(counts, serverTime);
    for (const time of all("[data-since]")) {
      const words = ageInWords(serverTime - time.dataset.since);
      if (time.textContent !== words) time.textContent = words;
    }
    const sitesExpired = [...all("[data-other-sites]")].filter((holder) => greySites(holder, serverTime));
    if (expired.length || sitesExpired.length) document.dispatchEvent(new Event("verdicts:expired"));
  }

  // With its database gone, the server can vouch for no Go or Caution that is on the page.
  document.addEventListener("htmx:responseError", ({ detail }) => {
    if (detail.xhr.status !== 503) return;
    const ending = (status, until) => (status === "stop" || !until ? until : 1); // 1 is long past
    for (const { dataset } of all("[data-until]")) dataset.until = ending(dataset.status, dataset.until);
    for (const { dataset } of all("[data-fresh-until]")) dataset.freshUntil = 1;
    for (const { dataset } of all("[data-lapses]")) {
      const lapses = JSON.parse(dataset.lapses).map(([at, status, count]) => [ending(status, at), status, count]);
      dataset.lapses = JSON.stringify(lapses);
    }
    for (const { sites } of all("[data-other-sites]")) {
      for (const site of sites) site.until = ending(site.status, site.until);
    }
    tick();
  });

  tick();
  setInterval(tick, 1000);
  for (const event of ["htmx:afterSwap", "visibilitychange", "resume"]) document.addEventListener(event, tick);
  for (const event of ["pageshow", "focus", "beforeprint"]) window.addEventListener(event, tick);
})();
