// Places in the marked page, as page_view.py counts them: code points other than the space.

const inkIn = (text) => [...text.replaceAll(" ", "")].length;

export class Places {
  constructor(page) {
    this.page = page;
    this.runs = [...page.querySelectorAll("[data-at]")]
      .map((element) => ({ element, start: Number(element.dataset.at), text: element.textContent }))
      .sort((a, b) => a.start - b.start);
  }

  spanOfRun({ start, text }) {
    return [start, start + inkIn(text)];
  }

  elementAt(place) {
    return this.runs[this.runIndexAt(place)]?.element;
  }

  runIndexAt(place) {
    let [low, high] = [0, this.runs.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.runs[middle].start <= place) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  rangeOf([start, end]) {
    const range = this.page.createRange();
    const [first, offset] = this.#characterAt(start);
    const [last, lastOffset, length] = this.#characterAt(end - 1);
    range.setStart(first, offset);
    range.setEnd(last, lastOffset + length);
    return range;
  }

  #characterAt(place) {
    const run = this.runs[this.runIndexAt(place)];
    let [at, offset] = [run.start, 0];
    for (const character of run.text) {
      if (character !== " " && at++ === place) return [run.element.firstChild, offset, character.length];
      offset += character.length;
    }
    return [run.element.firstChild, offset, 0];
  }

  spanOfRange(range) {
    const touched = this.runs.filter((run) => range.intersectsNode(run.element.firstChild));
    if (!touched.length) return null;
    const edge = (run, node, offset, otherwise) =>
      run.start + inkIn(run.text.slice(0, node === run.element.firstChild ? offset : otherwise));
    const start = edge(touched[0], range.startContainer, range.startOffset, 0);
    const end = edge(touched.at(-1), range.endContainer, range.endOffset, undefined);
    return start < end ? [start, end] : null;
  }

  // The first place at or after `from` that shows `words`, in any letter case; else the first on the page.
  find(words, from) {
    const wanted = words.trim().replace(/\s+/g, " ").replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    if (!wanted) return null;
    const pattern = new RegExp(wanted, "giu");
    let first = null;
    for (const run of this.runs.filter((each) => each.element.checkVisibility())) {
      for (const found of run.text.matchAll(pattern)) {
        const start = run.start + inkIn(run.text.slice(0, found.index));
        const span = [start, start + inkIn(found[0])];
        if (start >= from) return span;
        first ??= span;
      }
    }
    return first;
  }
}
