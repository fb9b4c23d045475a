// Without this script, choosing a message follows a link to its section.
const panel = document.getElementById("why");
let chosen = null;

function choose(anchor) {
  chosen = anchor;
  document.body.classList.toggle("choosing", anchor !== null);
  for (const element of document.querySelectorAll("[data-message]")) {
    const lit = element.dataset.message === anchor;
    element.classList.toggle("chosen", lit);
    if (element.closest(".choices")) element.ariaCurrent = lit ? "true" : null;
  }
  const parts = anchor === null ? [] : document.querySelectorAll(`#${anchor} :is(h3, .why)`);
  panel.lastElementChild.replaceChildren(...Array.from(parts, (part) => part.cloneNode(true)));
  panel.hidden = anchor === null;
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("[data-message]")?.dataset.message;
  if (anchor === undefined) return;
  event.preventDefault();
  choose(anchor === chosen ? null : anchor);
  if (chosen === null || event.target.closest(".sheet")) return;
  const drawn = Array.from(document.querySelectorAll(".sheet a.chosen"));
  const top = drawn.find((each) => each.getClientRects().length)?.getBoundingClientRect().top;
  if (top > innerHeight * 0.55 || top < 0) scrollBy(0, top - innerHeight * 0.25);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
panel.querySelector("button").addEventListener("click", () => choose(null));
