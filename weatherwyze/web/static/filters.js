// Keeps the board's controls in step with its rows. Replacing them would close a list that is open.
(() => {
  const form = document.querySelector(".filters");
  const applied = () => document.getElementById("applied").content.querySelectorAll("[name]");
  const choicesOf = (select) => JSON.stringify([...select.options].map(({ value, text }) => [value, text]));

  // Crews come and go, and the days move on at midnight.
  function renewChoices() {
    for (const fresh of applied()) {
      const control = form.elements[fresh.name];
      control.hidden = fresh.hidden;
      if (!fresh.options || choicesOf(fresh) === choicesOf(control)) continue;
      // A choice that was made a moment ago is about to be sent, and must not be lost.
      const [chosen] = control.selectedOptions;
      control.replaceChildren(...fresh.cloneNode(true).options);
      if (![...control.options].some(({ value }) => value === chosen.value)) control.add(chosen);
      control.value = chosen.value;
    }
  }

  function showApplied() {
    for (const { name, value } of applied()) form.elements[name].value = value;
  }

  // page.js gives this to the links that lead back to the board.
  const remember = () => sessionStorage.setItem("board", location.search);

  document.addEventListener("htmx:afterSwap", renewChoices);
  document.addEventListener("htmx:replacedInHistory", remember);
  for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) form.addEventListener(failure, showApplied);
  window.addEventListener("pageshow", remember);
  window.addEventListener("pageshow", (event) => event.persisted && showApplied());
})();
