// Building elements. Strings only ever become text nodes, so markup in a reply stays text.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const dim = (...children) => html("span", { class: "dim" }, children);
const option = (value, text) => html("option", { value }, text);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const distinct = (values) => [...new Set(values)];
const total = (part) => part.causes.reduce((sum, [, count]) => sum + count, 0);

function table(heads, rows) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "scrolls" }, html("table", {}, line("th", heads), rows.map((row) => line("td", row))));
}

// The index that a key moves to among `count` items, or undefined if it is not such a key.
function indexAfterKey(event, index, count, [back, forward]) {
  const moves = { [back]: -1, [forward]: 1, PageUp: -10, PageDown: 10, Home: -count, End: count };
  if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  event.preventDefault();
  return clamp(index + moves[event.key], 0, count - 1);
}
