// Filters and pages the rows that are already in the page.
"use strict";
const filter = document.getElementById("filter");
const lists = Array.from(document.querySelectorAll(".list"), (element) => ({
  element,
  rows: Array.from(element.querySelectorAll(".row")),
  more: element.querySelector(".more"),
  limit: Number(element.dataset.page),
}));

function update() {
  const terms = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  let cases = 0;
  for (const list of lists) {
    const cause = list.element.querySelector("h3")?.textContent ?? "";
    if (terms.length) list.texts ??= list.rows.map((row) => `${cause} ${row.textContent}`.toLowerCase());
    let matches = 0;
    list.rows.forEach((row, index) => {
      const isShown = terms.every((term) => list.texts[index].includes(term)) && ++matches <= list.limit;
      if (row.hidden === isShown) row.hidden = !isShown;
    });
    list.element.hidden = matches === 0;
    list.element.querySelector(".count").textContent = matches;
    list.more.hidden = matches <= list.limit;
    if (list.element.classList.contains("cases")) cases += matches;
  }
  const isEmpty = lists.every((list) => list.element.hidden);
  const said = isEmpty ? "Nothing matches" : cases ? `Matching cases: ${cases}` : "Matches in failures only";
  document.getElementById("matches").value = terms.length ? said : "";
}

filter.addEventListener("input", update);
for (const list of lists) {
  list.more.addEventListener("click", () => {
    list.limit *= 4;
    update();
  });
}
for (const tile of document.querySelectorAll(".tile")) {
  tile.addEventListener("click", () => {
    filter.value = filter.value === tile.value ? "" : tile.value;
    update();
    lists.find((list) => !list.element.hidden)?.element.scrollIntoView();
  });
}
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== filter) {
    event.preventDefault();
    filter.focus();
  }
});
