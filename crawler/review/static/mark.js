// The Mark page. The server induces the wrapper; this collects the marks and paints the matches.

import { isChord, isTyping, pressShortcut } from "./keys.js";
import { Places } from "./places.js";

const $ = (selector) => document.querySelector(selector);
const frame = $("iframe");
const urls = $(".marking").dataset;
const buttons = [...document.querySelectorAll(".name")];

// By name: what the user marked and rejected, and what the wrapper finds. `edits` is replaced, never changed.
let edits = {};
let saved = edits;
const found = {};
const history = [];
let active = buttons[0];
let places, cursor;
let queue = Promise.resolve();

const overlaps = (a, b) => a[0] < b[1] && b[0] < a[1];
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
  queue = queue.then(work).catch((error) => tell(error.message, "bad"));
}

function refresh() {
  paint();
  enqueue(async () => {
    const answer = await (await post(urls.preview, edits)).json();
    for (const { dataset } of buttons) found[dataset.name] = answer[dataset.name];
    paint();
    describe();
  });
}

function describe() {
  const { spans = [], error, selector = "" } = found[active.dataset.name] ?? {};
  $("#selector").textContent = selector;
  $("#selector").parentElement.hidden = !selector;
  if (error) tell(error, "bad");
  else if (spans.length) tell(`${spans.length} found. Click any that are missed, and reject the wrong ones.`);
  else tell(`Click two or three values of “${active.dataset.name}” in the page, or drag over part of a text.`);
}

function paint() {
  const layers = {};
  for (const button of buttons) {
    const { spans = [] } = found[button.dataset.name] ?? {};
    (layers[button.dataset.colour] ??= []).push(...spans);
    button.querySelector("output").textContent = spans.length ? `${spans.length} found` : "";
    button.setAttribute("aria-pressed", button.dataset.name === active.dataset.name);
  }
  layers.marked = Object.values(edits).flatMap((edit) => edit.marks);
  layers.rejected = activeEdit().rejected;
  layers.cursor = cursor ? [cursor] : [];
  const { CSS, Highlight } = frame.contentWindow;
  CSS.highlights.clear();
  for (const [name, spans] of Object.entries(layers)) {
    const highlight = new Highlight();
    for (const span of spans) highlight.add(places.rangeOf(span));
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
  const changed = { marks: others(edit.marks), rejected: others(edit.rejected) };
  const single = $("#single")?.checked && active.dataset.kind === "field";
  if (!edits[active.dataset.name] && !single) {
    // A saved wrapper is refined, not replaced: its first and last matches stand in for the old marks.
    const spans = others(found[active.dataset.name]?.spans ?? []);
    changed.marks = spans.filter((_, index) => index === 0 || index === spans.length - 1);
  }
  if (kind === "marks" && single) changed.marks = [];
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
  const run = places.runs[lastCursor[1] ? places.runIndexAt(lastCursor[0]) + by : 0];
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
  const verdict = () => ($("#rejecting").checked ? "rejected" : "marks");
  page.addEventListener("mouseup", (event) => {
    if (event.button) return;
    // The first half of a double click has marked the whole text, where the user means one word.
    if (event.detail > 1 && clicked) edits = history.pop();
    const selected = page.getSelection();
    const span = selected.isCollapsed ? spanUnder(event) : places.spanOfRange(selected.getRangeAt(0));
    selected.removeAllRanges();
    clicked = Boolean(span);
    if (span) judge(span, verdict());
  });
  page.addEventListener("contextmenu", (event) => {
    const span = spanUnder(event);
    if (!span) return;
    event.preventDefault();
    judge(span, "rejected");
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
  $("#clear").addEventListener("click", () => change({ marks: [], rejected: [] }));
  $("#rdfa")?.addEventListener("click", download);
  $("#single")?.addEventListener("change", () => ((edits = { ...edits }), refresh()));
  $("#find").addEventListener("input", ({ target }) => moveTo(places.find(target.value, 0)));
  $("#find").addEventListener("keydown", ({ key, target }) => {
    if (key === "ArrowDown") moveTo(places.find(target.value, lastCursor[1]));
    if (key !== "Enter" || !cursor) return;
    judge(cursor, $("#rejecting").checked ? "rejected" : "marks");
    target.value = "";
    target.blur();
  });
  $("#filter")?.addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const button of buttons) button.hidden = !button.textContent.toLowerCase().includes(wanted);
  });
  $("#filter")?.addEventListener("keydown", ({ key, target }) => {
    const first = buttons.find((button) => !button.hidden);
    if (key === "Enter" && first) choose(first), target.blur();
  });
  addEventListener("beforeunload", (event) => edits !== saved && event.preventDefault());
}

frame.addEventListener("load", () => {
  places = new Places(frame.contentDocument);
  watchPage(frame.contentDocument);
  watchControls();
  refresh();
}, { once: true });
frame.src = urls.page;
