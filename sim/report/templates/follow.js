// Following a message. Without this script, choosing one leads to its section.
const FOLLOW = "#follow-";
const panel = document.getElementById("why");
let chosen = null;
let opener = null;

function choose(anchor) {
  chosen = anchor;
  document.body.classList.toggle("choosing", anchor !== null);
  for (const element of document.querySelectorAll("[data-message]")) {
    const isChosen = element.dataset.message === anchor;
    element.classList.toggle("chosen", isChosen);
    if (element.closest(".choices")) element.ariaCurrent = isChosen ? "true" : null;
  }
  const parts = anchor ? document.querySelectorAll(`#${anchor} :is(h3, .answers, .why)`) : [];
  panel.lastElementChild.replaceChildren(...Array.from(parts, (part) => part.cloneNode(true)));
  panel.hidden = anchor === null;
  panel.scrollTop = 0;
}

function revealPath() {
  const drawn = Array.from(document.querySelectorAll(".sheet a.chosen"));
  const top = drawn.find((each) => each.getClientRects().length)?.getBoundingClientRect().top;
  if (top > innerHeight * 0.5 || top < 0) scrollBy(0, top - innerHeight * 0.25);
}

function clearChoice() {
  if (chosen === null) return;
  const back = opener ?? document.querySelector(".choices [aria-current]");
  const hadFocus = panel.contains(document.activeElement);
  choose(null);
  if (location.hash.startsWith(FOLLOW)) history.replaceState(null, "", location.href.split("#")[0]);
  if (hadFocus) back.focus({ preventScroll: true });
}

function followAddress() {
  const anchor = location.hash.slice(FOLLOW.length);
  const choices = Array.from(document.querySelectorAll(".choices a"), (a) => a.dataset.message);
  if (!location.hash.startsWith(FOLLOW) || !choices.includes(anchor)) return;
  choose(anchor);
  revealPath();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-message]");
  if (!link) return;
  event.preventDefault();
  if (link.dataset.message === chosen) return clearChoice();
  opener = link.matches("a") ? link : null;
  choose(link.dataset.message);
  history.replaceState(null, "", FOLLOW + chosen);
  panel.focus({ preventScroll: true });
  if (!link.closest(".sheet")) revealPath();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && clearChoice());
panel.querySelector("button").addEventListener("click", clearChoice);
addEventListener("hashchange", followAddress);
followAddress();
