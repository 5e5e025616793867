// An answer is shown, and can be saved, only while the form above it holds the question that it answers.
(() => {
  const [form, answer, outdated] = ["question", "answer", "outdated"].map((id) => document.getElementById(id));
  if (!answer) return;
  const question = () => new URLSearchParams(new FormData(form)).toString();
  const answered = question();
  // A click on the map fills in the place without an input event.
  for (const event of ["input", "click"]) {
    document.addEventListener(event, () => {
      answer.hidden = question() !== answered;
      outdated.hidden = !answer.hidden;
    });
  }
})();
