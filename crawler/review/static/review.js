// The Review page: a selection in the ad becomes a field's value, and Enter saves.

import { isChord, isTyping } from "./keys.js";

const DOUBLE_PRESS = 350; // Milliseconds.
const form = document.querySelector("#verdict");
const article = document.querySelector("article");
const ad = article.querySelector(".ad");
const rows = [...form.querySelectorAll(".field")];
const valueOf = (row) => row.querySelector("input[type=text]");
const marksOf = (row) => [...article.querySelectorAll("mark")].filter((mark) => mark.dataset.field === row.dataset.field);

function selection() {
  const selected = getSelection();
  if (selected.isCollapsed || !article.contains(selected.anchorNode) || !article.contains(selected.focusNode)) return null;
  const range = selected.getRangeAt(0);
  const text = range.toString().replace(/\s+/g, " ").trim();
  if (!ad?.contains(range.startContainer)) return { text };
  const before = new Range();
  before.setStart(ad, 0);
  before.setEnd(range.startContainer, range.startOffset);
  // The server counts code points, where a string's length counts an emoji twice.
  return { text, start: [...before.toString()].length };
}

function fill(row, text, start = "") {
  valueOf(row).value = text;
  row.querySelector("[name^='start:']").value = start;
  showChanges();
  showReadings();
}

// The server reads the form as saving would. Only the answer to the latest typing is shown.
let asked = 0;
async function showReadings() {
  const number = ++asked;
  const response = await fetch(form.dataset.reading, { method: "POST", body: new FormData(form) }).catch(() => null);
  const readings = response?.ok && (await response.json());
  if (!readings || number !== asked) return;
  for (const row of rows) {
    const { reading, taken_by: takenBy, error, offers } = readings[row.dataset.field];
    const line = row.querySelector(".reading");
    const why = takenBy ? `, since its words are now the ${takenBy.replaceAll("_", " ")}` : "";
    const said = why || row.classList.contains("changed") ? `Will be stored as ${reading || "not stated"}${why}` : "";
    const buttons = offers.map((textContent) =>
      Object.assign(document.createElement("button"), { type: "button", className: "rival", textContent }));
    line.replaceChildren(...[error ?? said, buttons.length && " Did you mean ", ...buttons].filter(Boolean));
    line.className = `reading small ${error ? "bad" : "good"}`;
    valueOf(row).ariaInvalid = error ? "true" : null;
  }
}

function showChanges() {
  for (const row of rows) {
    const changed = valueOf(row).value !== valueOf(row).dataset.stored;
    row.classList.toggle("changed", changed);
    for (const mark of marksOf(row)) mark.classList.toggle("replaced", changed);
  }
  form.querySelector("#save span").textContent = form.querySelector(".changed") ? "Correct" : "Accept";
}

for (const row of rows) {
  const swatch = row.querySelector(".swatch");
  // A press on a button would otherwise drop the selection.
  swatch.addEventListener("mousedown", (event) => event.preventDefault());
  swatch.addEventListener("click", () => {
    const selected = selection();
    if (!selected) return valueOf(row).select(), valueOf(row).focus();
    fill(row, selected.text, selected.start);
    getSelection().removeAllRanges();
  });
  row.querySelector(".quiet").addEventListener("click", () => (fill(row, ""), valueOf(row).focus()));
  row.addEventListener("click", ({ target }) => {
    if (target.matches(".rival")) fill(row, target.textContent), form.querySelector("#save").focus();
  });
  for (const type of ["focus", "blur"]) {
    valueOf(row).addEventListener(type, () => {
      for (const mark of marksOf(row)) mark.classList.toggle("active", type === "focus");
      if (type === "focus") marksOf(row)[0]?.scrollIntoView({ block: "nearest" });
    });
  }
  for (const mark of marksOf(row)) mark.addEventListener("click", () => selection() || swatch.click());
}

form.addEventListener("input", () => (showChanges(), showReadings()));
form.addEventListener("submit", (event) => {
  // The second press of a double one saves nothing: neither this ad again, nor the next one unread.
  const isEcho = Date.now() - sessionStorage.savedAt < DOUBLE_PRESS && !form.querySelector(".changed");
  if (isEcho) event.preventDefault();
  else sessionStorage.savedAt = Date.now();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || isChord(event)) return;
  // A key that is held down must not accept ads that nobody has read.
  if (event.repeat) return event.preventDefault();
  if (!isTyping(event) && !event.target.closest("a, button, summary, dialog")) form.requestSubmit();
});
showChanges();
