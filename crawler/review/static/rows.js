// The table of the rows that a crawl would store. Crawled text goes in as text alone.

const made = (tag, settings) => Object.assign(document.createElement(tag), settings);

// Of `names`, those with a value somewhere get a column, and so does the active one.
export function showRows(table, rows, names, active, onChoose) {
  const columns = names.filter((name) => name === active || rows.some((row) => name in row.values));
  const cell = (tag, name, textContent) =>
    made(tag, { textContent, title: textContent, className: name === active ? "active" : "" });
  table.replaceChildren();
  table.createTHead().insertRow().append(...columns.map((name) => cell("th", name, name.replaceAll("_", " "))));
  const body = table.createTBody();
  for (const row of rows) {
    const line = body.insertRow();
    for (const name of columns) {
      const value = line.appendChild(cell("td", name, row.values[name] ?? ""));
      value.dataset.field = name;
      value.addEventListener("click", () => onChoose(name, row));
    }
  }
  const [heading, pane] = [table.querySelector("th.active"), table.parentElement];
  if (heading) pane.scrollLeft += heading.getBoundingClientRect().right - pane.getBoundingClientRect().right + 16;
}
