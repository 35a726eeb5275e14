"use strict";
// Filters, pages and highlights. The drawings come ready made: nothing is laid out here.
const { pageSize, kinds, documents } = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const form = document.getElementById("filters");
const fields = form.elements;
const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const contains = (text, search) => text.toLowerCase().includes(search);
const CAUSES = {
  trigger: "the other side has no trigger there",
  type: "the trigger has another type",
  arguments: "the arguments differ",
  modifier: "a modifier",
};
let page = 1;
let latest = 0;

[...main.children].forEach((article, at) => (documents[at].article = article));

async function articleOf(entry) {
  if (entry.article) return entry.article;
  const bytes = Uint8Array.from(atob(entry.packed), (letter) => letter.charCodeAt(0));
  const packed = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const decoder = new TextDecoder();
  let markup = "";
  for (let part; !(part = await reader.read()).done; ) {
    markup += decoder.decode(part.value, { stream: true });
  }
  const holder = document.createElement("template");
  holder.innerHTML = markup;
  return holder.content.firstElementChild;
}

function addOptions(select, label, options) {
  if (!options.length) return;
  const group = Object.assign(document.createElement("optgroup"), { label });
  for (const [value, text] of options) group.append(new Option(text, value));
  select.append(group);
}

function buildForm() {
  for (const kind of ["Events", "Modifiers", "Entities"]) {
    const names = Object.keys(kinds).filter((name) => kinds[name] === kind);
    addOptions(fields.type, kind, names.sort().map((name) => [name, name]));
  }
  const facts = documents.flatMap((entry) => entry.facts);
  const verdicts = new Set(facts.map(([, verdict]) => verdict));
  fields.verdict.append(new Option("All errors", "errors"), new Option("Matched", "matched"));
  for (const [status, name] of [["missed", "Missed"], ["spurious", "Spurious"]]) {
    const causes = Object.entries(CAUSES)
      .map(([cause, words]) => [`${status}: ${cause}`, `${name}: ${words}`])
      .filter(([value]) => verdicts.has(value));
    addOptions(fields.verdict, name, [[status, `All ${status}`], ...causes]);
  }
  fields.verdict.hidden = !document.getElementById("score");
  document.getElementById("confidence").hidden = facts.every((fact) => fact[2] === null);
  form.hidden = false;
}

// The test that an event, a modifier or an entity must pass, or null where nothing is filtered.
function chosenTest() {
  const [wantedType, wanted] = [fields.type.value, fields.verdict.value];
  const least = Number(fields.confidence.value);
  if (!wantedType && !wanted && !least) return null;
  const starts = wanted === "errors" ? ["missed", "spurious"] : [wanted];
  // A missed event is the gold's, so it has no confidence to fall short by.
  const isSure = (verdict, confidence) =>
    confidence === null ? !!wanted && verdict.startsWith("missed") : confidence >= least;
  return (type, verdict, confidence) =>
    (!wantedType || type === wantedType) &&
    starts.some((start) => verdict.startsWith(start)) &&
    (!least || isSure(verdict, confidence));
}

function applyFilters(article, test, search) {
  const passes = ({ dataset: { type, verdict = "", confidence } }) =>
    test(type, verdict, confidence === undefined ? null : Number(confidence));
  const hits = new Set(test ? all(article, "[data-type]").filter(passes) : []);
  const chosen = new Set([...hits].map((hit) => hit.dataset.key));
  const edges = all(article, ".edge").filter((edge) => chosen.has(edge.dataset.key));
  const fillers = new Set(edges.map((edge) => edge.dataset.to));
  const lacksHit = (parent) => !!test && !all(parent, "[data-type]").some((one) => hits.has(one));
  for (const panel of all(article, ".panel")) {
    // Beside an error, the other side stays whole: it is what the error is read against.
    const isWhole = !test || lacksHit(panel);
    for (const element of all(panel, "svg.text [data-key]")) {
      const { key, to } = element.dataset;
      const isKept = isWhole || chosen.has(key) || (!to && fillers.has(key));
      element.classList.toggle("dim", !isKept);
    }
    for (const graph of all(panel, "svg.graph")) {
      graph.classList.toggle("filtered", !isWhole && lacksHit(graph));
    }
  }
  for (const node of all(article, "svg.graph [data-confidence]")) {
    node.classList.toggle("dim", Number(node.dataset.confidence) < Number(fields.confidence.value));
  }
  const sections = all(article, "section");
  const holds = (section) =>
    all(section, "svg").some((svg) => contains(svg.ariaLabel ?? svg.textContent, search));
  // A search may match only across two sentences; then all of them stay.
  const found = search ? sections.filter(holds) : [];
  for (const section of sections) {
    const isElsewhere = found.length > 0 && !found.includes(section);
    section.classList.toggle("filtered", lacksHit(section) || isElsewhere);
  }
}

async function render() {
  const turn = ++latest;
  const test = chosenTest();
  const search = fields.search.value.trim().toLowerCase();
  const found = documents.filter(
    (entry) =>
      (!search || contains(entry.id, search) || contains(entry.text, search)) &&
      (!test || entry.facts.some((fact) => test(...fact))),
  );
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  page = Math.min(Math.max(page, 1), pages);
  const first = (page - 1) * pageSize;
  const shown = found.slice(first, first + pageSize);
  const articles = await Promise.all(shown.map(articleOf));
  if (turn !== latest) return;

  articles.forEach((article, at) =>
    applyFilters(article, test, contains(shown[at].id, search) ? "" : search),
  );
  main.replaceChildren(...articles);
  main.classList.toggle("no-graphs", !fields.graphs.checked);
  const count = (number) => number.toLocaleString("en");
  const range = pages > 1 ? `${count(first + 1)}–${count(first + shown.length)} of ` : "";
  const among = found.length < documents.length ? ` (${count(documents.length)} in all)` : "";
  document.getElementById("status").textContent =
    `${range}${count(found.length)} document${found.length === 1 ? "" : "s"}${among}`;
  Object.assign(fields.previous, { disabled: page === 1, hidden: pages === 1 });
  Object.assign(fields.next, { disabled: page === pages, hidden: pages === 1 });
  form.querySelector("output").value = Number(fields.confidence.value).toFixed(2);
  for (const button of all(document, "[data-filter]")) {
    button.setAttribute("aria-pressed", fields[button.dataset.filter].value === button.value);
  }
}

// The address holds the view, so that a link or a reload brings it back.
const DEFAULTS = { search: "", type: "", verdict: "", confidence: "0" };

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(DEFAULTS)) fields[name].value = saved.get(name) ?? value;
  fields.graphs.checked = saved.get("graphs") !== "off";
  page = parseInt(saved.get("page"), 10) || 1;
  return render();
}

async function goTo(number) {
  page = number;
  await render();
  const saved = new URLSearchParams();
  for (const [name, value] of Object.entries(DEFAULTS)) {
    if (fields[name].value !== value) saved.set(name, fields[name].value);
  }
  if (!fields.graphs.checked) saved.set("graphs", "off");
  if (page > 1) saved.set("page", page);
  history.replaceState(null, "", `#${saved}`);
  scrollTo(0, 0);
}

// Pointing at an event lights it and its arguments, in the text and in the graphs.
function light(event) {
  for (const element of all(main, ".lit")) element.classList.remove("lit");
  const pointed = event.target.closest("[data-key]");
  if (!pointed) return;
  const elements = all(pointed.closest("article"), "[data-key]");
  const { key } = pointed.dataset;
  const targets = new Set(elements.filter((one) => one.dataset.key === key).map((one) => one.dataset.to));
  for (const element of elements) {
    const own = element.dataset;
    if (own.key === key || own.to === key || (!own.to && targets.has(own.key))) {
      element.classList.add("lit");
    }
  }
}

form.addEventListener("input", ({ target }) => goTo(target === fields.graphs ? page : 1));
form.addEventListener("submit", (event) => event.preventDefault());
fields.previous.addEventListener("click", () => goTo(page - 1));
fields.next.addEventListener("click", () => goTo(page + 1));
for (const button of all(document, "[data-filter]")) {
  button.addEventListener("click", () => {
    const field = fields[button.dataset.filter];
    field.value = field.value === button.value ? "" : button.value;
    goTo(1);
  });
}
document.addEventListener("keydown", (event) => {
  const button = { ArrowLeft: fields.previous, ArrowRight: fields.next }[event.key];
  if (!event.target.matches("input, select") && !event.altKey && !event.metaKey) button?.click();
});
main.addEventListener("mouseover", light);
addEventListener("hashchange", readAddress);
buildForm();
readAddress();
