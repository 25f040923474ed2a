// The Mark page. The server reads the page; this collects the user's corrections and paints the values.

import { isChord, isTyping, pressShortcut } from "./keys.js";
import { Places } from "./places.js";
import { showRows } from "./rows.js";

const $ = (selector) => document.querySelector(selector);
const frame = $("iframe");
const urls = $(".marking").dataset;
const buttons = [...document.querySelectorAll(".name")];

// By name: what the user marked and rejected, and what is then read. `edits` is replaced, never changed.
let { edits } = JSON.parse(urls.opening);
let saved = "unsaved" in urls ? null : edits;
let [found, rows] = [{}, []];
const history = [];
let active = buttons[0];
let places, cursor, leaving;
let queue = Promise.resolve();

const overlaps = (a, b) => a[0] < b[1] && b[0] < a[1];
const isOneValue = () => $("#single")?.checked && active.dataset.kind === "field";
const activeEdit = () => edits[active.dataset.name] ?? { marks: [], rejected: [] };

function tell(text, tone = "soft") {
  $("#status").textContent = text;
  $("#status").className = `small ${tone}`;
}

async function post(url, wanted) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ edits: wanted, single: Boolean($("#single")?.checked) }),
  }).catch(() => Promise.reject(new Error("The server does not answer. Is `scrapy review` still running?")));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

// Requests go one at a time, so a slow answer never paints over a newer one.
function enqueue(work) {
  $(".marking").ariaBusy = "true";
  const own = queue.then(work).catch((error) => tell(error.message, "bad"));
  queue = own;
  own.then(() => ($(".marking").ariaBusy = String(queue !== own)));
}

function refresh() {
  const wanted = edits;
  paint();
  enqueue(async () => {
    if (wanted !== edits) return;
    const answer = await (await post(urls.preview, wanted)).json();
    ({ found, rows } = answer);
    $("#notes").textContent = answer.notes.join(" ");
    $("#notes").hidden = !answer.notes.length;
    paint();
    partRecords();
    describe();
  });
}

// Records get a rule between them, since the page's own styles are gone.
function partRecords() {
  for (const element of places.page.querySelectorAll(".record")) element.classList.remove("record");
  for (const { extent } of rows.length > 1 ? rows.filter(({ extent }) => extent[0] < extent[1]) : []) {
    places.rangeOf(extent).commonAncestorContainer.closest?.("div, li, article, section, p")?.classList.add("record");
  }
}

function openAtRecords() {
  const values = Object.values(found).flatMap(({ spans = [] }) => spans.map((span) => span[0]));
  const heading = $("#single")?.checked && [...places.page.querySelectorAll("h1")].find((h) => h.checkVisibility());
  const starts = rows.length > 1 ? rows.map((row) => row.extent[0]) : values;
  const first = heading || starts.sort((a, b) => a - b).map((at) => places.elementAt(at)).find((e) => e?.checkVisibility());
  if (first) frame.contentWindow.scrollBy(0, first.getBoundingClientRect().top - 30);
}

function showValue(name, row) {
  choose(buttons.find((button) => button.dataset.name === name));
  if (row.spans[name]) moveTo(row.spans[name]);
  else places.elementAt(row.extent[0])?.scrollIntoView({ block: "nearest" });
}

function describe() {
  const { spans = [], count = spans.length, error, warning, taught = true, selector = "" } = found[active.dataset.name] ?? {};
  $("#selector").textContent = selector;
  $("#selector").parentElement.hidden = !selector;
  if ($("#rows")) {
    const fields = buttons.filter(({ dataset }) => dataset.kind === "field").map(({ dataset }) => dataset.name);
    showRows($("#rows"), rows, fields, active.dataset.name, showValue);
    $("#count").textContent = `${rows.length} row${rows.length === 1 ? "" : "s"}`;
  }
  const unseen = count > spans.length ? `, ${count - spans.length} of them not in this page's text` : "";
  const tally = `${count} found${taught ? "" : " automatically"}${unseen}.`;
  if (error) tell(error, "bad");
  else if (warning) tell(`${tally} ${warning}`, "warn");
  else if (count) tell(`${tally} Click any that are missed, and right-click the wrong ones.`);
  else tell(`Click ${isOneValue() ? "the value" : "two or three values"} of “${active.dataset.name}” in the page, or drag over part of a text.`);
}

function paint() {
  const layers = {};
  for (const button of buttons) {
    const { spans = [], count = spans.length } = found[button.dataset.name] ?? {};
    (layers[button.dataset.colour] ??= []).push(...spans);
    button.querySelector("output").textContent = count ? `${count} found` : "";
    button.setAttribute("aria-pressed", button.dataset.name === active.dataset.name);
  }
  layers.marked = Object.values(edits).flatMap((edit) => edit.marks);
  layers.rejected = Object.values(edits).flatMap((edit) => edit.rejected);
  layers.cursor = cursor ? [cursor] : [];
  const { CSS, Highlight } = frame.contentWindow;
  CSS.highlights.clear();
  for (const [name, spans] of Object.entries(layers)) {
    const highlight = new Highlight();
    for (const span of spans) highlight.add(places.rangeOf(span));
    // A year lies inside a title, so the chosen name is painted over the others, and verdicts over all.
    highlight.priority = /^c\d/.test(name) ? Number(name === active.dataset.colour) : 2;
    CSS.highlights.set(name, highlight);
  }
  $("#undo").disabled = !history.length;
  $("#save").disabled = edits === saved;
}

function change(edit) {
  history.push(edits);
  edits = { ...edits, [active.dataset.name]: edit };
  refresh();
}

// A second verdict of the same kind takes the first back.
function judge(span, kind) {
  const edit = activeEdit();
  const others = (spans) => spans.filter((each) => !overlaps(each, span));
  const again = edit[kind].some((each) => each[0] === span[0] && each[1] === span[1]);
  const changed = { ...edit, marks: others(edit.marks), rejected: others(edit.rejected) };
  if (kind === "marks" && isOneValue()) changed.marks = [];
  if (!again) changed[kind].push(span);
  cursor = null;
  change(changed);
}

function undo() {
  edits = history.pop() ?? edits;
  refresh();
}

function lit() {
  const { marks, rejected } = activeEdit();
  return [...marks, ...rejected, ...(found[active.dataset.name]?.spans ?? [])];
}

// A rejection is meant for the name whose value is lit there, whichever name is chosen.
function reject(event) {
  const chosen = active;
  for (active of [chosen, ...buttons]) {
    const span = spanUnder(event);
    if (span && lit().includes(span)) return choose(active), judge(span, "rejected");
  }
  active = chosen;
  tell("Nothing is read from there, so there is nothing to reject.");
}

function spanUnder(event) {
  const element = event.target.closest?.("[data-at]");
  if (!element) return null;
  const whole = places.spanOfRun(places.runs[places.runIndexAt(Number(element.dataset.at))]);
  const { clientX: x, clientY: y } = event;
  const isUnder = (span) =>
    [...places.rangeOf(span).getClientRects()].some((r) => r.left <= x && x <= r.right && r.top <= y && y <= r.bottom);
  return lit().find((span) => overlaps(span, whole) && isUnder(span)) ?? whole;
}

let lastCursor = [0, 0];
function moveTo(span) {
  if (span) lastCursor = span;
  cursor = span;
  if (span) places.rangeOf(span).startContainer.parentElement.scrollIntoView({ block: "nearest" });
  paint();
}

function stepRun(by) {
  const inView = places.runs.findIndex(({ element }) => element.getBoundingClientRect().top > 0);
  let at = lastCursor[1] ? places.runIndexAt(lastCursor[0]) + by : inView;
  while (places.runs[at] && !places.runs[at].element.checkVisibility()) at += by;
  const run = places.runs[at];
  if (run) moveTo(places.spanOfRun(run));
}

function stepMatch() {
  const spans = lit().sort((a, b) => a[0] - b[0]);
  moveTo(spans.find((span) => span[0] >= lastCursor[1]) ?? spans[0]);
}

function choose(button) {
  active = button;
  button.scrollIntoView({ block: "nearest" });
  paint();
  describe();
}

function stepName(by) {
  const shown = buttons.filter((button) => button.offsetParent);
  if (shown.length) choose(shown.at((shown.indexOf(active) + by) % shown.length));
}

const KEYS = {
  j: () => stepRun(1),
  k: () => stepRun(-1),
  n: stepMatch,
  x: () => cursor && judge(cursor, "rejected"),
  Enter: () => cursor && judge(cursor, "marks"),
  "]": () => stepName(1),
  "[": () => stepName(-1),
};

function pressKey(event) {
  if (isTyping(event) || isChord(event) || !KEYS[event.key] || (event.key === "Enter" && !cursor)) return;
  event.preventDefault();
  KEYS[event.key]();
}

function watchPage(page) {
  let clicked = false;
  page.addEventListener("mouseup", (event) => {
    if (event.button) return;
    // The first half of a double click has marked the whole text, where the user means one word.
    if (event.detail > 1 && clicked) edits = history.pop();
    const selected = page.getSelection();
    const span = selected.isCollapsed ? spanUnder(event) : places.spanOfRange(selected.getRangeAt(0));
    selected.removeAllRanges();
    const before = edits;
    if (span) $("#rejecting").checked ? reject(event) : judge(span, "marks");
    clicked = edits !== before;
  });
  page.addEventListener("contextmenu", (event) => {
    if (!spanUnder(event)) return;
    event.preventDefault();
    reject(event);
  });
  page.addEventListener("keydown", pressKey);
  page.addEventListener("keydown", pressShortcut);
}

function save() {
  const saving = edits;
  $("#save").disabled = true;
  enqueue(async () => {
    tell("Saving and learning…");
    const answer = await post(urls.save, saving).finally(paint);
    const { notes } = await answer.json();
    [saved, history.length] = [saving, 0];
    paint();
    tell(["Saved.", ...notes].join(" "), notes.length ? "warn" : "good");
  });
}

function download() {
  enqueue(async () => {
    const href = URL.createObjectURL(await (await post(urls.rdfa, edits)).blob());
    Object.assign(document.createElement("a"), { href, download: "marked-page.html" }).click();
    URL.revokeObjectURL(href);
  });
}

function watchControls() {
  for (const button of buttons) button.addEventListener("click", () => choose(button));
  document.addEventListener("keydown", pressKey);
  $("#save").addEventListener("click", save);
  $("#undo").addEventListener("click", undo);
  $("#clear").addEventListener("click", () => change({ marks: [], rejected: [], cleared: true }));
  $("#unhide").addEventListener("change", ({ target }) => places.page.body.classList.toggle("unhidden", target.checked));
  // Adding a field loads the screen again, and the edits wait for it.
  $("#add-field").addEventListener("submit", () => {
    leaving = true;
    if (edits !== saved) sessionStorage[urls.page] = JSON.stringify({ edits, single: $("#single")?.checked });
  });
  $("#rdfa")?.addEventListener("click", download);
  $("#single")?.addEventListener("change", () => ((edits = { ...edits }), refresh()));
  // A menu above the records may hold the same words.
  $("#find").addEventListener("input", ({ target }) => moveTo(places.find(target.value, rows[0]?.extent[0] ?? 0)));
  $("#find").addEventListener("keydown", ({ key, target }) => {
    if (key === "ArrowDown") moveTo(places.find(target.value, lastCursor[1]));
    if (key !== "Enter" || !cursor) return;
    judge(cursor, $("#rejecting").checked ? "rejected" : "marks");
    target.value = "";
    target.blur();
  });
  $("#filter")?.addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const button of buttons) button.hidden = !`${button.dataset.name} ${button.dataset.label}`.toLowerCase().includes(wanted);
  });
  $("#filter")?.addEventListener("keydown", ({ key, target }) => {
    const shown = buttons.filter((button) => !button.hidden);
    const rank = (button) => {
      const wanted = target.value.trim().toLowerCase();
      const names = [button.dataset.name, button.dataset.label].map((name) => name.toLowerCase());
      return names.includes(wanted) ? 0 : names.some((name) => name.startsWith(wanted)) ? 1 : 2;
    };
    const [first] = shown.sort((a, b) => rank(a) - rank(b));
    if (key === "Enter" && first) choose(first), target.blur();
  });
  addEventListener("beforeunload", (event) => edits !== saved && !leaving && event.preventDefault());
}

frame.addEventListener("load", () => {
  places = new Places(frame.contentDocument);
  if (!active) return tell("This domain has no fields yet. Add one, then click its values.");
  if (sessionStorage[urls.page]) {
    const waiting = JSON.parse(sessionStorage[urls.page]);
    [edits, $("#single").checked] = [waiting.edits, waiting.single];
    sessionStorage.removeItem(urls.page);
  }
  watchPage(frame.contentDocument);
  watchControls();
  refresh();
  enqueue(openAtRecords);
}, { once: true });
frame.src = urls.page;
