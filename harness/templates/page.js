// Filters, pages and unfolds what is already in the page. What it shows follows from the address alone:
// #filter=TERMS, #show=NAME, or both with "&" between them.
"use strict";
const box = document.getElementById("filter");
const tags = JSON.parse(document.body.dataset.tags);
const groups = document.querySelector(".groups");
let groupLimit = Number(groups?.dataset.page);

const lists = Array.from(document.querySelectorAll(".list"), (element) => ({
  element,
  isOfCases: element.classList.contains("cases"),
  title: element.querySelector("h3 a")?.textContent ?? "",
  count: element.querySelector(".count"),
  more: element.querySelector(".more"),
  limit: Number(element.dataset.page),
}));
for (const list of lists) {
  list.rows = Array.from(list.element.querySelectorAll(".row"), (element) => ({
    element,
    list,
    tags: element.dataset.tags.split(" ").map(Number),
    // A table's row is its own case, and an entry names the row of its case.
    case: Number(element.dataset.case),
    isHidden: element.hidden,
  }));
}
const rows = lists.flatMap((list) => list.rows);
const cases = rows.filter((row) => row.list.isOfCases);
cases.forEach((row, index) => (row.case = index));

// All that a row says, folded or not, in lower case.
function textOf(row) {
  if (row.text === undefined) {
    const named = { amp: "&", lt: "<", gt: ">" };
    const decode = (_, code, name) => named[name] ?? String.fromCodePoint(code);
    const markup = row.element.querySelector("noscript")?.textContent ?? "";
    const body = markup.replace(/<\/?(?:mark|i|br)>/g, "").replace(/<[^>]*>/g, " ").replace(/&(?:#(\d+)|(amp|lt|gt));/g, decode);
    const head = row.list.isOfCases ? row.element.lastElementChild : row.element.firstElementChild;
    row.text = `${row.list.title} ${head.textContent} ${body}`.toLowerCase();
  }
  return row.text;
}

// The texts are read ahead in short turns, so that neither loading nor the first key waits for them.
function readAhead(start) {
  rows.slice(start, start + 500).forEach(textOf);
  if (start < rows.length) setTimeout(readAhead, 0, start + 500);
}

// A term that is a tag, a requirement's id or a control's name selects exactly the rows that have it.
// Any other is looked for in their text. Double quotes keep spaces in a term.
function termsOf(filter) {
  return Array.from(filter.matchAll(/"((?:[^"]|"")*)"(?!\S)|\S+/g), ([whole, quoted]) => {
    const term = quoted?.replaceAll('""', '"') ?? whole;
    const lower = term.toLowerCase();
    const find = (wanted, fold) => tags.flatMap((tag, number) => (["", "covers:", "control:"].some((kind) => kind + wanted === fold(tag)) ? number : []));
    const numbers = [find(term, String), find(lower, (tag) => tag.toLowerCase())].find((found) => found.length);
    const test = numbers ? (row) => numbers.some((number) => row.tags.includes(number)) : (row) => textOf(row).includes(lower);
    return { test, isOfResult: /^(fails|passes|known|only):/.test(lower) };
  });
}

// A failure is one candidate's, so of the terms about results it needs only one, if its case has them all.
function isSelected(row, terms) {
  let hasOwnResult = null;
  for (const { test, isOfResult } of terms) {
    if (!test((isOfResult && cases[row.case]) || row)) return false;
    if (isOfResult) hasOwnResult ||= test(row);
  }
  return hasOwnResult ?? true;
}

// Shows the first rows that pass the filter, and `target` wherever it stands.
function update(filter, target) {
  const terms = termsOf(filter);
  const failingCases = new Set();
  let [entryCount, caseCount, groupCount] = [0, 0, 0];
  for (const list of lists) {
    let matches = 0;
    for (const row of list.rows) {
      const isMatch = (list.isOfCases && failingCases.has(row.case)) || isSelected(row, terms);
      if (isMatch && !list.isOfCases) failingCases.add(row.case);
      const isHidden = !(isMatch && ++matches <= list.limit) && row.element !== target;
      if (row.isHidden !== isHidden) row.element.hidden = row.isHidden = isHidden;
    }
    if (list.isOfCases) caseCount += matches;
    else entryCount += matches;
    const isShown = matches > 0 && (list.isOfCases || ++groupCount <= groupLimit);
    list.element.hidden = !isShown && !list.element.contains(target);
    if (list.element.hidden) continue;
    list.count.textContent = matches;
    list.more.hidden = matches <= list.limit;
  }
  if (groups) groups.lastElementChild.hidden = groupCount <= groupLimit;
  const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const said = cases.length ? `${plural(caseCount, "case")}, ${plural(entryCount, "failure")}` : `${entryCount} of ${rows.length}`;
  document.getElementById("matches").value = !terms.length ? "" : entryCount + caseCount ? said : "Nothing matches";
}

function unfold(details) {
  const markup = details.querySelector(":scope > noscript:last-child");
  if (markup) details.insertAdjacentHTML("beforeend", markup.textContent);
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [filter, name] = [fields.get("filter") ?? "", fields.get("show")];
  const isCase = (row) => name === `case:${row.element.querySelector("code").textContent}`;
  const target = name === null ? null : (document.getElementById(`show=${name}`) ?? cases.find(isCase)?.element ?? null);
  return { filter, target };
}

function addressOf(filter, name) {
  const field = (key, value) => (value ? `${key}=${encodeURIComponent(value.toWellFormed?.() ?? value).replaceAll("%3A", ":")}` : []);
  return `#${[field("filter", filter), field("show", name)].flat().join("&")}`;
}

// Whether the address is one that typing made, which the next key then replaces.
let isTyping = false;

function followAddress({ scrollsToList }) {
  const { filter, target } = readAddress();
  isTyping = false;
  box.value = filter;
  update(filter, target);
  document.querySelector(".target")?.classList.remove("target");
  if (target) {
    for (let details = target.closest("details"); details; details = details.parentElement.closest("details")) {
      details.open = true;
      unfold(details);
    }
    target.classList.add("target");
    target.scrollIntoView({ block: target.matches("details") ? "start" : "center" });
    if (!target.matches("details")) target.tabIndex = -1;
    (target.querySelector("summary") ?? target).focus({ preventScroll: true });
  } else if (filter && scrollsToList) {
    lists.find((list) => !list.element.hidden)?.element.scrollIntoView();
  }
}

function select(element) {
  getSelection().selectAllChildren(element);
}

box.addEventListener("input", () => {
  update(box.value, null);
  history[isTyping ? "replaceState" : "pushState"](null, "", addressOf(box.value));
  isTyping = true;
});
addEventListener("hashchange", () => followAddress({ scrollsToList: false }));
document.addEventListener("toggle", (event) => event.target.open && unfold(event.target), true);
document.addEventListener("focusin", (event) => event.target.matches("kbd") && select(event.target));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const entry = event.target.closest("summary")?.parentElement;
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (link.hash !== location.hash) history.pushState(null, "", link.hash);
    followAddress({ scrollsToList: true });
  } else if (entry?.matches(".row")) {
    unfold(entry);
    history.replaceState(null, "", addressOf(box.value, entry.open ? "" : entry.id.slice("show=".length)));
  } else if (event.target.matches(".more")) {
    const list = lists.find((list) => list.more === event.target);
    if (list) list.limit *= 4;
    else groupLimit *= 4;
    update(box.value, readAddress().target);
  } else if (event.target.matches(".copy")) {
    // Unlike the clipboard API, this also works on a page that is served without HTTPS.
    select(event.target.previousElementSibling);
    event.target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (event.target.textContent = "Copy"), 2000);
  }
});
document.addEventListener("copy", (event) => {
  // The browser's own copy of a selection may change its white space.
  const command = getSelection().anchorNode;
  if (command?.nodeName !== "KBD" || !getSelection().containsNode(command.firstChild)) return;
  event.clipboardData.setData("text/plain", command.textContent);
  event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== box) {
    event.preventDefault();
    box.focus();
  }
});

// A table's head sticks just below the page's, whose height depends on the window's width.
const header = document.querySelector("header");
function measureHeader() {
  const height = getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0;
  document.documentElement.style.setProperty("--header", `${height}px`);
}
new ResizeObserver(measureHeader).observe(header);
measureHeader();
document.querySelectorAll("details[open]").forEach(unfold);
followAddress({ scrollsToList: true });
readAhead(0);
