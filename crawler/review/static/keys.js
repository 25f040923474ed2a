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
