// One line's alternatives, and why the chosen one won or lost.

import { byId, element, withWords } from "./elements.js";

const MOST_REASONS = 6;
const LEAST_REASON = 0.005; // Less than this would be shown as 0.00.
const ORIGINS = { glossary: "fixed", unknown: "no rule" };

const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
const cell = (className, ...children) => element("td", { className, dir: "auto" }, ...children);

// `choose` is called with an alternative's rank, and `light` with positions of source words.
export function showDetails(entries, rank, { choose, light }) {
  byId("why").hidden = !entries;
  byId("alternatives-card").hidden = !(entries?.length > 1);
  if (!entries) return;
  const buttons = entries.map((entry, at) => alternative(entry, at, entries[0]));
  buttons.forEach((button, at) => {
    button.ariaPressed = at === rank;
    button.onclick = () => choose(at);
  });
  const hadFocus = byId("alternatives").contains(document.activeElement);
  byId("alternatives").replaceChildren(...buttons);
  if (hadFocus) buttons[rank].focus();
  showReasons(entries, rank);
  byId("rules-title").hidden = !entries[rank].rules.length;
  byId("rules").replaceChildren(...entries[rank].rules.map((rule) => ruleRow(rule, light)));
}

function wordsOf(entry) {
  const characters = Array.from(entry.translation);
  return entry.offsets.map(([begin, end]) => characters.slice(begin, end).join(""));
}

// The positions of the words that are not in a longest common subsequence with `others`.
function differing(words, others) {
  const common = Array.from({ length: words.length + 1 }, () => new Uint16Array(others.length + 1));
  for (let i = words.length - 1; i >= 0; i--) {
    for (let j = others.length - 1; j >= 0; j--) {
      const skipping = Math.max(common[i + 1][j], common[i][j + 1]);
      common[i][j] = words[i] === others[j] ? common[i + 1][j + 1] + 1 : skipping;
    }
  }
  const found = new Set();
  for (let i = 0, j = 0; i < words.length; ) {
    if (words[i] === others[j]) [i, j] = [i + 1, j + 1];
    else if (j < others.length && common[i][j + 1] > common[i + 1][j]) j++;
    else found.add(i++);
  }
  return found;
}

function alternative(entry, rank, best) {
  const marked = differing(wordsOf(entry), wordsOf(best));
  const wrap = (word, at) => (marked.has(at) ? element("mark", {}, word) : word);
  const text = withWords(entry.translation, entry.offsets, wrap);
  const behind = best.recalled ? "" : signed(entry.score - best.score);
  return element(
    "button",
    {},
    element("span", { className: "hint" }, rank + 1),
    element("span", { className: "entry", dir: "auto" }, text),
    element("span", { className: "hint number" }, rank ? behind : (best.recalled ?? "best")),
  );
}

function showReasons(entries, rank) {
  const entry = entries[rank];
  const rival = entries[rank ? 0 : 1];
  byId("why-title").textContent = rank ? "Why it lost" : "Why it won";
  byId("reasons").replaceChildren();
  if (entries[0].recalled) {
    const which = rank ? "The first" : "This";
    const origin = entries[0].recalled === "learnt" ? "the system was taught" : "the corpus has";
    byId("verdict").textContent = `${which} is the translation that ${origin} for this very line.`;
    return;
  }
  if (!rival) {
    byId("verdict").textContent = "The search found no other translation.";
    return;
  }
  const lead = entry.score - rival.score;
  const against = rank ? "below the best translation" : "above the second translation";
  byId("verdict").textContent = `It scores ${Math.abs(lead).toFixed(2)} ${against}, for these reasons:`;
  const reasons = Object.keys({ ...entry.reasons, ...rival.reasons })
    .map((name) => [name, (entry.reasons[name] ?? 0) - (rival.reasons[name] ?? 0)])
    .filter(([, value]) => Math.abs(value) >= LEAST_REASON)
    .sort((one, other) => Math.abs(other[1]) - Math.abs(one[1]))
    .slice(0, MOST_REASONS);
  const rest = reasons.reduce((left, [, value]) => left - value, lead);
  if (Math.abs(rest) >= LEAST_REASON) reasons.push(["everything else", rest]);
  const largest = Math.max(...reasons.map(([, value]) => Math.abs(value)));
  byId("reasons").append(...reasons.map(([name, value]) => reasonRow(name, value, largest)));
}

function reasonRow(name, value, largest) {
  const [bar, width] = [element("div"), (50 * Math.abs(value)) / largest];
  Object.assign(bar.style, { width: `${width}%`, marginLeft: `${value < 0 ? 50 - width : 50}%` });
  const direction = value < 0 ? "down" : "up";
  const cells = [cell(`bar ${direction}`, bar), cell(`number ${direction}`, signed(value))];
  return element("tr", {}, cell("", name), ...cells);
}

function ruleRow(rule, light) {
  const part = (each) =>
    typeof each === "string" ? each : element("span", { className: "gap" }, each + 1);
  const side = (parts) => cell("", ...parts.flatMap((each) => [part(each), " "]));
  const origin = cell("hint number", ORIGINS[rule.kind] ?? rule.model ?? "subwords");
  const target = rule.target.length ? side(rule.target) : cell("hint", "nothing");
  const row = element("tr", {}, side(rule.source), cell("hint", "→"), target, origin);
  row.onmouseenter = () => light(rule.reads);
  row.onmouseleave = () => light([]);
  return row;
}
