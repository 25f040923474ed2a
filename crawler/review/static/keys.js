// Keys that work on every page. An element with data-key is clicked, or focused, by that key.

export const isTyping = (event) => Boolean(event.target.closest?.("input:not([type=checkbox]), select, textarea"));
export const isChord = (event) => event.ctrlKey || event.metaKey || event.altKey;

export function pressShortcut(event) {
  if (event.key === "Escape" && isTyping(event)) event.target.blur();
  if (event.defaultPrevented || isTyping(event) || isChord(event)) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
}

addEventListener("keydown", pressShortcut);
document.querySelector("#show-keys").addEventListener("click", () => document.querySelector("#keys").showModal());

// A tap outside the menu or the dialog closes it, and so does Escape.
const menu = document.querySelector(".menu");
const dialog = document.querySelector("#keys");
addEventListener("pointerdown", ({ target }) => menu.contains(target) || (menu.open = false));
addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));
dialog.addEventListener("click", ({ clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  if (x < left || x > right || y < top || y > bottom) dialog.close();
});

// A form with data-ask is confirmed first. One with data-busy says so, and is sent once.
addEventListener("submit", (event) => {
  const { ask, busy } = event.target.dataset;
  if (ask && !confirm(ask)) event.preventDefault();
  else if (busy) Object.assign(event.submitter, { textContent: busy, disabled: true });
});
