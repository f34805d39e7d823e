// The glossary's rows. The browser keeps one glossary for each pair of languages.

import { byId, element } from "./elements.js";

export class Glossary {
  #list = byId("terms");
  #name = "";

  constructor(onChange) {
    this.onChange = onChange;
  }

  open(pair) {
    this.#name = `jointdec glossary ${pair.source} ${pair.target}`;
    let rows = [];
    try {
      rows = JSON.parse(localStorage.getItem(this.#name)) ?? [];
    } catch {
      // A browser may forbid storage. The glossary then lasts as long as the page.
    }
    this.#list.replaceChildren(...[...rows, ["", ""]].map((cells) => this.#row(cells)));
  }

  // Each term with its translations, as a request gives them.
  get terms() {
    const terms = new Map();
    for (const [term, translation] of this.#rows) {
      if (term && translation) terms.set(term, [...(terms.get(term) ?? []), translation]);
    }
    return Object.fromEntries(terms);
  }

  get #rows() {
    const cells = (row) => Array.from(row.querySelectorAll("input"), (input) => input.value.trim());
    return Array.from(this.#list.children, cells);
  }

  #row(cells) {
    const [term, translation] = ["Term", "Its translation"].map((label, at) =>
      element("input", { value: cells[at], placeholder: label, ariaLabel: label, dir: "auto" }),
    );
    const remove = element("button", { ariaLabel: "Remove this term" }, "×");
    const row = element("div", { className: "term" }, term, "→", translation, remove);
    row.oninput = () => this.#changed();
    remove.onclick = () => {
      row.remove();
      this.#changed();
    };
    // Two columns that are copied from a spreadsheet become rows.
    term.onpaste = (event) => {
      const lines = event.clipboardData.getData("text").split(/\r?\n/);
      const rows = lines.filter((line) => line.includes("\t")).map((line) => line.split("\t"));
      if (!rows.length) return;
      event.preventDefault();
      row.before(...rows.map((pasted) => this.#row(pasted)));
      this.#changed();
    };
    return row;
  }

  #changed() {
    const rows = this.#rows;
    if (rows.at(-1).some(Boolean)) this.#list.append(this.#row(["", ""]));
    this.onChange();
    try {
      localStorage.setItem(this.#name, JSON.stringify(rows.filter((row) => row.some(Boolean))));
    } catch {
      // As in `open`.
    }
  }
}
