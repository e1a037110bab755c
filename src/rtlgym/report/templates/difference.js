// Two replies side by side. Lines are matched first, and then the words of the lines that differ.

// Past this many pairs of items, a stretch is marked as a whole, so that the page does not freeze.
const MOST_PAIRS = 4e6;

// Two lists as stretches `{ same, left, right }`, by their longest common subsequence.
function align(left, right) {
  if (left.length * right.length > MOST_PAIRS) return [{ same: false, left, right }];
  const common = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      common[i][j] = left[i] === right[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const stretches = [];
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    const same = left[i] === right[j];
    const onlyLeft = !same && i < left.length && (j === right.length || common[i + 1][j] >= common[i][j + 1]);
    if (stretches.at(-1)?.same !== same) stretches.push({ same, left: [], right: [] });
    if (same || onlyLeft) stretches.at(-1).left.push(left[i++]);
    if (!onlyLeft) stretches.at(-1).right.push(right[j++]);
  }
  return stretches;
}

function markedWords(leftLines, rightLines) {
  const words = (lines) => lines.map((line) => `${line}\n`).join("").match(/\w+| +|[^]/gu) ?? [];
  const stretches = align(words(leftLines), words(rightLines));
  return [["left", "del"], ["right", "ins"]].map(([side, tag]) =>
    stretches.map((stretch) => {
      const text = stretch[side].join("");
      return stretch.same || !text ? text : html(tag, {}, text);
    }));
}

// `titles` and `texts` each have the left one and the right one.
function sideBySide(titles, texts) {
  const row = (kind, [left, right]) => [html("div", { class: `left ${kind}` }, left), html("div", { class: `right ${kind}` }, right)];
  const rows = align(...texts.map((text) => text.split("\n"))).map(({ same, left, right }) =>
    same ? row("same", [left, right].map((lines) => `${lines.join("\n")}\n`)) : row("changed", markedWords(left, right)));
  return [
    texts[0] === texts[1] && html("p", {}, "The two replies are the same."),
    html("div", { class: "difference" }, row("changed title", titles), rows),
  ];
}
