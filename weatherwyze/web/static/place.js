// A refresh replaces parts of the page. This keeps the reader's place: scroll, focus, and what they had opened.
(() => {
  // Gives a way to find the element, or its successor, by its place under the nearest id.
  function finder(element) {
    const holder = element.closest("[id]");
    if (!holder) return () => element;
    if (holder === element) return () => document.getElementById(holder.id);
    const alike = (root) => [...(root?.querySelectorAll(element.localName) ?? [])];
    const place = alike(holder).indexOf(element);
    return () => (element.isConnected ? element : alike(document.getElementById(holder.id))[place]);
  }

  let restore = null;
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (!detail.shouldSwap || detail.target.id !== "live") return;
    const [left, top, findFocused] = [scrollX, scrollY, finder(document.activeElement)];
    const folds = [...document.querySelectorAll("main details")].map((each) => [finder(each), each.open]);
    const panes = [...document.querySelectorAll("main [id]")].filter((each) => each.scrollTop);
    const scrolls = panes.map((pane) => [finder(pane), pane.scrollTop]);
    restore = () => {
      for (const [find, open] of folds) find()?.toggleAttribute("open", open);
      for (const [find, scrolled] of scrolls) find()?.scrollTo(0, scrolled);
      if (document.activeElement === document.body) findFocused()?.focus({ preventScroll: true });
      scrollTo(left, top);
    };
  });
  document.addEventListener("htmx:afterSwap", () => {
    restore?.();
    restore = null;
  });
})();
