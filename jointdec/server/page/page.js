// The two panes. Each line of the text is translated by a request of its own, when it changes.

import { showDetails } from "./details.js";
import { byId, element, withWords } from "./elements.js";
import { Glossary } from "./glossary.js";

const ALTERNATIVES = 4;
const DOUBTFUL = 0.4; // A word of lower confidence is marked.

const source = byId("source");
const glossary = new Glossary(() => translateAnew(settings.frontendTimeout));

let settings; // the server's
let pairs = [];
let lines = []; // of the class Line
let current = 0; // the line whose details are shown
let corrected; // the line that the form corrects
let timer;
let running = new AbortController();

const pair = () => pairs[byId("pair").selectedIndex];

class Line {
  entries = null; // its translations, best first
  error = null;
  rank = 0; // of the one that is shown
  isDue = true;
  backdrop = element("div");
  output = element("div", { dir: "auto" });

  // Until its own translation comes, it shows that of the line that it `replaces`.
  constructor(text, replaces) {
    this.text = text;
    this.backdrop.append(text);
    this.isDue = Boolean(text.trim());
    if (this.isDue) this.output.append(replaces?.output.textContent || "…");
    this.output.classList.toggle("waiting", this.isDue);
  }

  get entry() {
    return this.entries?.[this.rank];
  }

  settle(entries, error = null) {
    Object.assign(this, { entries, error, rank: 0, isDue: false });
    this.draw();
  }

  draw() {
    this.output.classList.remove("waiting");
    if (this.error) {
      this.backdrop.replaceChildren(this.text);
      this.output.replaceChildren(element("span", { className: "error" }, this.error));
      return;
    }
    const { translation, offsets, source_offsets, confidence } = this.entry;
    const word = (text, at) => element("span", { className: "word", line: this, at }, text);
    const rated = (text, at) => {
      const made = word(text, at);
      if (confidence?.[at] < DOUBTFUL && /[\p{L}\p{N}]/u.test(text)) made.classList.add("doubtful");
      if (confidence) made.title = `Confidence: ${Math.round(100 * confidence[at])}%`;
      return made;
    };
    this.backdrop.replaceChildren(withWords(this.text, source_offsets, word));
    this.output.replaceChildren(withWords(translation, offsets, rated));
  }

  // Mark words of one side, which is 0 for the source, and the words that they are linked to.
  light(side, positions) {
    const links = this.entry?.alignment.filter((link) => positions.includes(link[side])) ?? [];
    [this.backdrop, this.output].forEach((pane, at) => {
      const lit = at === side ? positions : links.map((link) => link[at]);
      for (const word of pane.children) word.classList.toggle("linked", lit.includes(word.at));
    });
  }
}

// A fault that all lines would share, unlike one line's being too long.
class ServerFault extends Error {}

async function ask(path, fields, signal) {
  const api_key = byId("key").value.trim();
  const post = fields && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ source: pair().source, target: pair().target, api_key, ...fields }),
  };
  let response, answer;
  try {
    response = await fetch(path, { ...post, signal });
    answer = await response.json();
  } catch {
    throw new ServerFault("The server does not answer. Is jointdec serve still running?");
  }
  if (response.ok) return answer;
  const message = `${answer.error[0].toUpperCase()}${answer.error.slice(1)}.`;
  throw [400, 413].includes(response.status) ? new Error(message) : new ServerFault(message);
}

function showFault(message) {
  Object.assign(byId("fault"), { textContent: message, hidden: !message });
}

async function translateDueLines(signal) {
  const fields = { alternatives: ALTERNATIVES, glossary: glossary.terms };
  for (const line of [lines[current], ...lines]) {
    if (!line.isDue) continue;
    try {
      line.settle((await ask("explain", { q: line.text, ...fields }, signal)).translations);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof ServerFault) return showFault(error.message);
      line.settle(null, error.message);
    }
    showFault("");
    showState(line === lines[current]);
  }
}

// Dropping the request in hand also stops its search on the server.
function translateAfter(milliseconds) {
  clearTimeout(timer);
  running.abort();
  running = new AbortController();
  timer = setTimeout(translateDueLines, milliseconds, running.signal);
}

function readSource(milliseconds, kept = lines) {
  const known = new Map();
  for (const line of kept.filter((each) => !each.error)) {
    if (!known.has(line.text)) known.set(line.text, []);
    known.get(line.text).push(line);
  }
  const take = (text, at) => known.get(text)?.shift() ?? new Line(text, lines[at]);
  lines = source.value.split("\n").map(take);
  byId("backdrop").replaceChildren(...lines.map((line) => line.backdrop));
  byId("translation").replaceChildren(...lines.map((line) => line.output));
  current = caret().line;
  showState(true);
  translateAfter(milliseconds);
}

// For when every line's translation may have changed.
function translateAnew(milliseconds = 0) {
  const shown = current;
  readSource(milliseconds, []);
  select(Math.min(shown, lines.length - 1));
}

function caret() {
  const before = source.value.slice(0, source.selectionStart).split("\n");
  return { line: before.length - 1, column: Array.from(before.at(-1)).length };
}

function select(at) {
  if (at === current) return;
  current = at;
  showState(true);
}

function showState(withDetails) {
  const filled = lines.filter((line) => line.text.trim());
  const line = filled.length === 1 ? filled[0] : lines[current];
  const isDone = filled.length > 0 && filled.every((each) => each.entry);
  byId("clear").disabled = !source.value;
  byId("copy").disabled = !isDone;
  byId("correct").disabled = !line.entry;
  byId("translation").ariaBusy = filled.some((each) => each.isDue);
  const doubtful = element("span", { className: "doubtful" }, "Doubtful");
  const hasDoubts = byId("translation").querySelector(".doubtful");
  byId("status").replaceChildren(...(hasDoubts ? [doubtful, " words are marked."] : []));
  // While a line is typed, its earlier details stay, so that the page does not jump.
  for (const id of ["alternatives-card", "why"]) {
    byId(id).classList.toggle("waiting", line.isDue);
    byId(id).inert = line.isDue;
  }
  if (!withDetails) return;
  current = lines.indexOf(line);
  byId("translation").classList.toggle("several", filled.length > 1);
  for (const each of lines) each.output.classList.toggle("current", each === line);
  byId("which-line").textContent = filled.length > 1 ? `for line ${current + 1}` : "";
  if (line.isDue) return;
  showDetails(line.entries, line.rank, {
    choose(rank) {
      line.rank = rank;
      line.draw();
      showState(true);
    },
    light: (positions) => line.light(0, positions),
  });
}

function light(side, word) {
  for (const lit of document.querySelectorAll(".linked")) lit.classList.remove("linked");
  word?.line.light(side, [word.at]);
}

// The caret does for the keyboard what the pointer does.
function followCaret() {
  const { line, column } = caret();
  select(line);
  const offsets = lines[line].entry?.source_offsets ?? [];
  const at = offsets.findIndex(([begin, end]) => begin <= column && column < end);
  light(0, { line: lines[line], at });
}

function openPair() {
  const { source: from, target: to, names } = pair();
  [byId("source-name").textContent, byId("target-name").textContent] = names;
  [source.lang, byId("backdrop").lang, byId("translation").lang] = [from, from, to];
  byId("corrected").lang = to;
  byId("swap").hidden = reversePair() < 0 || from === to;
  byId("correction").hidden = true;
  glossary.open(pair());
  translateAnew();
}

function reversePair() {
  return pairs.findIndex((each) => each.source === pair().target && each.target === pair().source);
}

const wholeTranslation = () => lines.map((line) => line.entry?.translation ?? "").join("\n");

function openCorrection() {
  corrected = lines[current];
  byId("corrected-source").textContent = corrected.text;
  byId("corrected").value = corrected.entry.translation;
  byId("teach").disabled = !settings.suggestions;
  noteOnCorrection(
    settings.suggestions
      ? "The system keeps this pair, and learns from it at once."
      : "This server does not learn. To teach it, start it with --learn.",
  );
  byId("correction").hidden = false;
  byId("corrected").focus();
}

function noteOnCorrection(text, className = "hint") {
  Object.assign(byId("correction-note"), { textContent: text, className: `hint ${className}` });
}

function closeCorrection() {
  byId("correction").hidden = true;
  source.focus();
}

async function teach() {
  byId("teach").disabled = true;
  try {
    const translation = byId("corrected").value.replace(/\s*\n\s*/g, " ");
    await ask("suggest", { q: corrected.text, s: translation });
    closeCorrection();
    translateAnew();
  } catch (error) {
    noteOnCorrection(error.message, "error");
  }
  byId("teach").disabled = false;
}

// A page that comes over plain HTTP from another machine has no `navigator.clipboard`.
function copy() {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", wholeTranslation());
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  byId("status").textContent = document.execCommand("copy") ? "Copied." : "The browser refused.";
  document.removeEventListener("copy", fill);
}

function listen() {
  source.oninput = () => readSource(settings.frontendTimeout);
  source.onclick = followCaret;
  source.onkeyup = (event) => /^(Arrow|Home|End|Page)/.test(event.key) && followCaret();
  source.onmousemove = ({ clientX, clientY }) =>
    light(0, document.elementsFromPoint(clientX, clientY).find((each) => each.matches(".word")));
  byId("translation").onmouseover = (event) => light(1, event.target.closest(".word"));
  source.onmouseleave = byId("translation").onmouseleave = () => light(0, null);
  byId("translation").onclick = (event) => {
    const at = lines.findIndex((line) => line.output.contains(event.target));
    if (at >= 0) select(at);
  };
  byId("pair").onchange = openPair;
  byId("swap").onclick = () => {
    if (!byId("copy").disabled) source.value = wholeTranslation();
    byId("pair").selectedIndex = reversePair();
    openPair();
  };
  byId("key").oninput = () => translateAfter(settings.frontendTimeout);
  byId("clear").onclick = () => {
    source.select();
    source.focus();
    document.execCommand("delete"); // Unlike setting the value, this can be undone.
  };
  byId("copy").onclick = copy;
  byId("correct").onclick = openCorrection;
  byId("cancel").onclick = closeCorrection;
  byId("correction").onsubmit = (event) => {
    event.preventDefault();
    teach();
  };
  byId("corrected").onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") closeCorrection();
    if (event.key !== "Enter") return;
    event.preventDefault();
    byId("teach").click();
  };
}

async function start() {
  let languages;
  [settings, languages] = await Promise.all([ask("frontend/settings"), ask("languages")]);
  const named = languages.filter(({ code }) => code !== "und");
  const names = new Map(named.map(({ code, name }) => [code, name]));
  pairs = languages.flatMap(({ code, targets }) =>
    targets.map((target) => ({
      source: code,
      target,
      names: [names.get(code) ?? "Source", names.get(target) ?? "Translation"],
    })),
  );
  byId("pair").append(...pairs.map((each) => element("option", {}, each.names.join(" → "))));
  byId("key-field").hidden = !settings.keyRequired;
  listen();
  openPair();
}

start().catch((error) => showFault(error.message));
