// Shows the sentences that page.py wrote into the page. Users' words enter it only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").content.textContent);
const models = Object.keys(run.colours);
const sentences = [...document.querySelectorAll("script.sentence")].map((script) =>
  JSON.parse(script.textContent),
);
const SMALLEST_SCALE = 0.7; // a wider picture scrolls
const LARGEST_SCALE = 1.2;
const LONG_SENTENCE = 16; // in the list, longer ones show only what differs
const CONTEXT = 3; // with this many words on each side
const TIE = 5e-5;
let sentence, entries, rank; // entries: the n-best list, then the given translations that it lacks

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null));
  return element;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const own = (record, name) => (Object.hasOwn(record, name) ? record[name] : 0);
const spanKey = (span) => span.join("-");
const sameWords = (a, b) => a.words.join(" ") === b.words.join(" ");
const isGiven = (entry) => sentence.forced.some((each) => sameWords(each, entry));
const sourceOf = (span) => sentence.source.slice(...span).join(" ");
const fixed = (value) => value.toFixed(3).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const signed = (value) => (Math.abs(value) < TIE ? "0" : (value > 0 ? "+" : "") + fixed(value));
const short = (value) => String(Number(value.toPrecision(4))).replace("-", "−");
// Rounding must not turn a share into certainty, or into nothing.
const percent = (share) =>
  share > 0.999 ? "over 99.9%" : share < 1e-6 ? "under 0.0001%" : `${Number((100 * share).toPrecision(3))}%`;
const counted = (count, noun) =>
  `${count < 1e9 ? count.toLocaleString("en") : count.toExponential(1)} ${noun}${count === 1 ? "" : "s"}`;
const heading = (text) => make("h3", {}, text);
const hint = (...text) => make("p", { className: "hint" }, ...text);
const numberCell = (text, tag = "td") => make(tag, { className: "number" }, text);
const direction = (value) => (Math.abs(value) < TIE ? "faint" : value > 0 ? "up" : "down");

function dot(model) {
  const element = make("span", { className: "dot", title: model ?? "glue" });
  element.style.background = model ? run.colours[model] : "var(--faint)";
  return element;
}

function marks(reaching) {
  const diamond = make("span", { className: "diamond", title: `shared by ${reaching.join(", ")}` });
  return [...reaching.map(dot), reaching.length > 1 ? diamond : null];
}

// `words`, marked where they leave their longest common subsequence with `base`.
function difference(words, base, { brief = false } = {}) {
  const common = Array.from({ length: words.length + 1 }, () => Array(base.length + 1).fill(0));
  for (let i = words.length; i-- > 0; ) {
    for (let j = base.length; j-- > 0; ) {
      common[i][j] =
        words[i] === base[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const parts = [];
  for (let i = 0, j = 0; i < words.length || j < base.length; ) {
    if (words[i] === base[j]) {
      parts.push(words[i++]);
      j++;
    } else if (j < base.length && (i === words.length || common[i][j + 1] >= common[i + 1][j])) {
      parts.push(make("del", {}, base[j++]));
    } else {
      parts.push(make("ins", {}, words[i++]));
    }
  }
  const isMarked = (part) => typeof part !== "string";
  const isShown = parts.map((_, at) => !brief || parts.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(isMarked));
  const spaced = parts.flatMap((part, at) => (isShown[at] ? [part, " "] : (isShown[at - 1] ?? true) ? ["… "] : []));
  return make("span", { dir: "auto" }, spaced);
}

function meaning(name) {
  if (Object.hasOwn(run.runFeatures, name)) return run.runFeatures[name];
  const feature = name.slice(name.indexOf(".") + 1);
  return Object.hasOwn(run.modelFeatures, feature) ? run.modelFeatures[feature] : "a value that this model gives its rules";
}

// Rows are {name, value, score}, and stand by the size of their part in the score.
function scoreTable(rows, { change }) {
  const shown = rows.filter((row) => Math.abs(row.score) >= TIE);
  shown.sort((a, b) => Math.abs(b.score) - Math.abs(a.score));
  const format = change ? signed : fixed;
  const line = ({ name, value, score }) => {
    const bar = make("div", { className: direction(score) });
    const width = (50 * Math.abs(score)) / Math.abs(shown[0].score);
    bar.style.cssText = `width: ${width}%; margin-left: ${score < 0 ? 50 - width : 50}%`;
    const isFeature = Object.hasOwn(sentence.weights, name);
    return make(
      "tr",
      {},
      make("td", {}, name, make("span", { className: "meaning" }, meaning(name))),
      numberCell(isFeature ? (change && value > 0 ? "+" : "") + short(value) : ""),
      numberCell(isFeature ? short(sentence.weights[name]) : ""),
      numberCell(format(score)),
      make("td", { className: "bar" }, bar),
    );
  };
  const titles = [change ? "change" : "value", "weight", "score"].map((text) => numberCell(text, "th"));
  const total = numberCell(format(sum(rows.map((row) => row.score))));
  return make(
    "table",
    {},
    make("thead", {}, make("tr", {}, make("th", {}, "feature"), titles)),
    make("tbody", {}, shown.map(line)),
    make("tfoot", {}, make("tr", {}, make("td", { colSpan: 3 }, "in all"), total)),
  );
}

const NOTHING = { features: {}, parts: {} };

function featureRows(features, base = {}) {
  return Object.entries(sentence.weights).map(([name, weight]) => {
    const value = own(features, name) - own(base, name);
    return { name, value, score: value * weight };
  });
}

// Unlike features, an entry's parts include what the mode adds to its derivation's score.
function partRows(entry, base = NOTHING) {
  return Object.keys({ ...entry.parts, ...base.parts }).map((name) => ({
    name,
    value: own(entry.features, name) - own(base.features, name),
    score: own(entry.parts, name) - own(base.parts, name),
  }));
}

function rulesOnlyIn(ownRank, otherRank) {
  const key = (step) => `${step.span} ${step.model} ${step.rule}`;
  const others = new Set(entries[otherRank].steps.map(key));
  const buttons = entries[ownRank].steps.map((step, number) => {
    if (!step.model || others.has(key(step))) return null;
    const onclick = () => {
      showDerivation(ownRank);
      explainSpan(step.span, number);
    };
    return make("button", { className: "rule", onclick }, dot(step.model), make("code", {}, step.rule));
  });
  return buttons.some(Boolean) ? [heading(`Rules that only ${ownRank + 1} has`), ...buttons] : [];
}

function showDetails(...children) {
  byId("details").replaceChildren(make("div", {}, ...children));
  byId("details").scrollTop = 0;
}

function explainTranslation() {
  const entry = entries[rank];
  const rivalRank = rank === 0 ? 1 : 0;
  const rival = entries[rivalRank];
  const groups = Object.entries(entry.posteriors);
  const shares = groups.map(([group, share]) => `${group} ${percent(share)}`).join(", ");
  const mass = `${percent(sum(groups.map(([, share]) => share)))} of the probability of all that the search kept`;
  // A list can come from a wider search than the forest, whose shares then say little about it.
  const isComplete = entries.every((each) => each.derivations > 0);
  const shareText = isComplete ? `, ${mass}${groups.length > 1 ? ` (${shares})` : ""}` : " in the forest";
  pick(null);
  showDetails(
    make("h2", {}, `Translation ${rank + 1}: score ${fixed(entry.score)}`),
    groups.length ? hint(counted(entry.derivations, "derivation"), shareText) : null,
    rank >= sentence.nbest.length && entry.score > rival.score + TIE
      ? make("p", {}, "The search missed this better translation. Higher limits may find it.")
      : null,
    rival
      ? [
          heading(`Why it ${entry.score >= rival.score ? "beats" : "loses to"} translation ${rivalRank + 1}`),
          make("p", {}, difference(entry.words, rival.words)),
          scoreTable(partRows(entry, rival), { change: true }),
          ...rulesOnlyIn(rank, rivalRank),
          ...rulesOnlyIn(rivalRank, rank),
        ]
      : null,
    heading("Its score"),
    scoreTable(partRows(entry), { change: false }),
  );
}

function alternativeView(alternative, entry) {
  const rows = featureRows(alternative.features, entry.features);
  const change = alternative.score - sum(entry.steps.map((step) => step.score));
  return make(
    "details",
    {},
    make(
      "summary",
      {},
      make("span", {}, marks(alternative.models)),
      make("span", { dir: "auto" }, alternative.words.join(" ") || "∅"),
      make("span", { className: `number ${direction(change)}` }, signed(change)),
    ),
    make("p", {}, dot(alternative.model), make("code", {}, alternative.rule)),
    make("p", {}, difference(alternative.sentence, entry.words)),
    Math.abs(change) < TIE ? null : scoreTable(rows, { change: true }),
  );
}

function stepView(step) {
  const origin = step.model && step.kind !== "table" ? `${step.model} (${step.kind})` : step.model;
  return [
    make("p", {}, dot(step.model), `${origin ?? step.kind} `, make("code", {}, step.rule)),
    step.shared.length ? hint(marks(step.shared), `Shared: ${step.shared.join(", ")} reach these words.`) : null,
    scoreTable(featureRows(step.features), { change: false }),
  ];
}

// Without the number of a step, it shows all that the derivation has on the span.
function explainSpan(span, number) {
  const entry = entries[rank];
  const onSpan = (each) => spanKey(each.span) === spanKey(span);
  const cell = sentence.spans.find(onSpan);
  if (!cell && span[1] - span[0] === sentence.source.length) return explainTranslation();
  const steps = number === undefined ? entry.steps.filter((s) => s.model && onSpan(s)) : [entry.steps[number]];
  const posteriors = Object.entries(cell?.posteriors ?? {});
  const shares = posteriors.map(([model, share]) => `${model} ${percent(share)}`).join(", ");
  pick(span, number);
  showDetails(
    make("h2", { dir: "auto" }, sourceOf(span), steps.length ? ` → ${steps[0].words.join(" ") || "∅"}` : ""),
    hint(`Words ${span[0]} to ${span[1]}. `, shares ? `Probability of a rule on this span: ${shares}.` : ""),
    cell
      ? [
          heading(`Alternatives, and what each does to the score of translation ${rank + 1}'s derivation`),
          ...cell.alternatives.map((alternative) => alternativeView(alternative, entry)),
        ]
      : make("p", {}, "The forest has no model's rule on exactly these words."),
    steps.length
      ? [heading(`In translation ${rank + 1}`), ...steps.flatMap(stepView)]
      : hint(`Translation ${rank + 1} has no rule on this span.`),
  );
}

function light(span) {
  for (const word of document.querySelectorAll("#chart [data-word]")) {
    word.classList.toggle("lit", span !== null && span[0] <= word.dataset.word && word.dataset.word < span[1]);
  }
}

let picked = null;

function pick(span, number) {
  light((picked = span));
  for (const group of document.querySelectorAll("main [data-span]")) {
    const { span: key, step, word } = group.dataset;
    const isOtherStep = number !== undefined && step !== undefined && Number(step) !== number;
    group.classList.toggle("picked", span !== null && key === spanKey(span) && !isOtherStep && !word);
  }
}

function showPicture(place, template) {
  const svg = byId(template).content.firstElementChild.cloneNode(true);
  svg.style.width = `min(100%, ${LARGEST_SCALE * svg.getAttribute("width")}px)`;
  svg.style.minWidth = `${SMALLEST_SCALE * svg.getAttribute("width")}px`;
  byId(place).replaceChildren(svg);
  const isTooWide = (text) => text.getComputedTextLength() > Number(text.dataset.room) + 1;
  for (const text of [...svg.querySelectorAll("text")].filter(isTooWide)) {
    text.setAttribute("textLength", text.dataset.room);
    text.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
}

function showDerivation(newRank) {
  const entry = entries[(rank = newRank)];
  const used = new Set(entry.steps.filter((step) => step.model).map((step) => spanKey(step.span)));
  byId("translation").textContent = (rank ? `${rank + 1}. ` : "") + entry.translation;
  showPicture("derivation", `derivation-${sentence.id}-${rank}`);
  for (const cell of document.querySelectorAll("#chart .cell")) {
    cell.classList.toggle("used", used.has(cell.dataset.span));
  }
  [...byId("nbest").children].forEach((row, at) => row.setAttribute("aria-pressed", at === rank));
}

function nbestRow(entry, at) {
  const first = entries[0];
  const change = entry.score - first.score;
  const used = [...new Set(entry.steps.map((step) => step.model).filter(Boolean))].sort();
  const onclick = () => {
    showDerivation(at);
    explainTranslation();
  };
  return make(
    "button",
    { onclick },
    make("span", { className: "number faint" }, at + 1),
    difference(entry.words, first.words, { brief: at > 0 && entry.words.length > LONG_SENTENCE }),
    make("span", {}, isGiven(entry) ? make("b", {}, "given ") : null, used.map(dot)),
    make("span", { className: "number" }, fixed(entry.score)),
    make("span", { className: `number ${direction(change)}` }, at ? signed(change) : ""),
  );
}

function showSentence() {
  sentence = sentences[byId("sentences").selectedIndex] ?? { error: "The input has no sentences." };
  byId("fault").textContent = sentence.error ?? "";
  byId("fault").hidden = !sentence.error;
  document.querySelector("main").hidden = Boolean(sentence.error);
  if (sentence.error) return;
  const size = `${counted(sentence.size.nodes, "node")} and ${counted(sentence.size.edges, "hyperedge")}`;
  byId("size").textContent = `The best of ${size}, by span. The first translation's derivation is bold.`;
  byId("source").textContent = sentence.source.join(" ");
  const isReached = (entry) => entry.score !== null;
  const isListed = (entry) => sentence.nbest.some((each) => sameWords(each, entry));
  entries = [...sentence.nbest, ...sentence.forced.filter((each) => isReached(each) && !isListed(each))];
  byId("nbest").replaceChildren(...entries.map(nbestRow));
  byId("unreached").replaceChildren(
    ...sentence.forced
      .filter((each) => !isReached(each))
      .map((each) => make("p", {}, make("b", {}, "Given, but no derivation reaches it: "), each.translation)),
  );
  showPicture("chart", `chart-${sentence.id}`);
  showPicture("forest", `forest-${sentence.id}`);
  showDerivation(0);
  explainTranslation();
}

function onSpan(type, listener) {
  document.querySelector("main").addEventListener(type, (event) => {
    const data = event.target.closest("[data-span]")?.dataset;
    listener(data ? data.span.split("-").map(Number) : null, data?.step && Number(data.step));
  });
}

onSpan("mouseover", (span) => light(span ?? picked));
onSpan("click", (span, number) => {
  if (span === null) return;
  explainSpan(span, number);
  // Under a tall picture the answer would be out of sight.
  const { top, bottom } = byId("details").getBoundingClientRect();
  if (top > innerHeight - 240) scrollBy({ top: top - innerHeight + 240, behavior: "smooth" });
  if (bottom < 240) byId("details").scrollIntoView({ block: "nearest", behavior: "smooth" });
});
byId("sentences").onchange = showSentence;
byId("sentences").append(
  ...sentences.map((each) => make("option", {}, `${each.id}: ${each.error ?? each.source.join(" ")}`)),
);
byId("sentences").hidden = sentences.length < 2;
document.body.style.setProperty("--models", models.length);
byId("setting").textContent = run.setting;
byId("legend").append(
  ...models.map((model) => make("span", {}, dot(model), model)),
  make("span", { hidden: models.length < 2 }, make("span", { className: "diamond" }), "shared: several models reach it"),
);
showSentence();
