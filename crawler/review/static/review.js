// The Review page: a selection in the ad becomes a field's value, and Enter saves.

import { isChord, isTyping } from "./keys.js";

const form = document.querySelector("#verdict");
const ad = document.querySelector(".ad");
const rows = [...form.querySelectorAll(".field")];
const valueOf = (row) => row.querySelector("input[type=text]");
const marksOf = (row) => [...ad.querySelectorAll("mark")].filter((mark) => mark.dataset.field === row.dataset.field);

function selection() {
  const selected = getSelection();
  if (selected.isCollapsed || !ad.contains(selected.anchorNode) || !ad.contains(selected.focusNode)) return null;
  const range = selected.getRangeAt(0);
  const before = new Range();
  before.setStart(ad, 0);
  before.setEnd(range.startContainer, range.startOffset);
  // The server counts code points, where a string's length counts an emoji twice.
  return { text: range.toString().replace(/\s+/g, " ").trim(), start: [...before.toString()].length };
}

function fill(row, text, start = "") {
  valueOf(row).value = text;
  row.querySelector("input[type=hidden]").value = start;
  showChanges();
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
  for (const rival of row.querySelectorAll(".rival")) {
    rival.addEventListener("click", () => (fill(row, rival.textContent), form.querySelector("#save").focus()));
  }
  for (const type of ["focus", "blur"]) {
    valueOf(row).addEventListener(type, () => {
      for (const mark of marksOf(row)) mark.classList.toggle("active", type === "focus");
      if (type === "focus") marksOf(row)[0]?.scrollIntoView({ block: "nearest" });
    });
  }
  for (const mark of marksOf(row)) mark.addEventListener("click", () => selection() || swatch.click());
}

form.addEventListener("input", showChanges);
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || isChord(event)) return;
  // A key that is held down must not accept ads that nobody has read.
  if (event.repeat) return event.preventDefault();
  if (!isTyping(event) && !event.target.closest("a, button, summary, dialog")) form.requestSubmit();
});
showChanges();
