"use strict";
// Text from the results reaches the page through textContent alone.

const { charts, table } = JSON.parse(document.getElementById("data").textContent);

function drawWhenNear() {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        vegaEmbed(target, charts[target.dataset.name], { actions: false, renderer: "svg" });
      }
    },
    { rootMargin: "600px" },
  );
  for (const chart of document.querySelectorAll(".chart")) observer.observe(chart);
}

// A cell is null, text, or a number with the text that shows it.
const textOf = (cell) => (Array.isArray(cell) ? cell[1] : (cell ?? ""));
const valueOf = (cell) => (Array.isArray(cell) ? cell[0] : cell);

// "batch=1" must be the whole of that column. Another word may stand anywhere, but not as the tail of a name or a
// number: "f16" does not find bf16.
function testFor(word) {
  const [name, wanted] = word.split("=");
  const column = table.columns.findIndex((heading) => heading.toLowerCase() === name);
  if (wanted !== undefined && column >= 0) return (row) => textOf(row[column]).toLowerCase() === wanted;
  const pattern = new RegExp((/^[a-z0-9]/.test(word) ? "(?<![a-z0-9])" : "") + word.replace(/\W/g, "\\$&"), "i");
  return (row) => row.some((cell) => pattern.test(textOf(cell)));
}

// What was not measured comes last in either direction.
function ordering(column, direction) {
  const collator = new Intl.Collator("en", { numeric: true });
  return (one, other) => {
    const [a, b] = [valueOf(one[column]), valueOf(other[column])];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
}

function setUpTable() {
  const ROWS_AT_A_TIME = 250;
  const [filter, count, more, element] = ["filter", "count", "more", "table"].map((id) => document.getElementById(id));
  const menus = ["device", "outcome"].map((name) => [document.getElementById(name), table.columns.indexOf(name)]);
  const looks = table.columns.map((name, column) => ({
    className: table.rows.some((row) => Array.isArray(row[column])) ? "number" : "",
    hidden: table.hidden.includes(name),
  }));
  const body = element.tBodies[0];
  let matches = [];

  function showMore() {
    for (const row of matches.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      const line = body.insertRow();
      line.className = row[table.columns.indexOf("outcome")];
      row.forEach((cell, column) => Object.assign(line.insertCell(), looks[column], { textContent: textOf(cell) }));
    }
    more.hidden = body.rows.length === matches.length;
  }

  function refresh() {
    const tests = filter.value.toLowerCase().split(/\s+/).filter(Boolean).map(testFor);
    for (const [menu, column] of menus) tests.push((row) => !menu.value || row[column] === menu.value);
    matches = table.rows.filter((row) => tests.every((test) => test(row)));
    count.textContent = `${matches.length} of ${table.rows.length} results`;
    body.replaceChildren();
    showMore();
  }

  const headings = element.tHead.insertRow();
  table.columns.forEach((name, column) => {
    const heading = Object.assign(headings.appendChild(document.createElement("th")), looks[column]);
    const button = Object.assign(heading.appendChild(document.createElement("button")), { textContent: name });
    button.addEventListener("click", () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings.cells) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      table.rows.sort(ordering(column, ascending ? 1 : -1));
      refresh();
    });
  });
  for (const [menu, column] of menus) {
    for (const value of new Set(table.rows.map((row) => row[column]))) menu.add(new Option(value, value));
    menu.addEventListener("change", refresh);
  }
  filter.addEventListener("input", refresh);
  more.addEventListener("click", showMore);
  refresh();
}

setUpTable();
drawWhenNear();
