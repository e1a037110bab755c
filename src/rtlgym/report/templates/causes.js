// The table of failure causes. Each count is a link to its rollouts.

// The arrow keys move up and down a column of counts.
function moveInColumn(event) {
  const cell = event.target.closest("td");
  if (!cell) return;
  const links = [...cell.closest("table").querySelectorAll(`td:nth-child(${cell.cellIndex + 1}) a`)];
  links[indexAfterKey(event, links.indexOf(event.target), links.length, ["ArrowUp", "ArrowDown"])]?.focus();
}

function causeTable(parts) {
  const counts = parts.map((part) => new Map(part.causes));
  const overall = (cause) => counts.reduce((sum, count) => sum + (count.get(cause) ?? 0), 0);
  const causes = distinct(counts.flatMap((count) => [...count.keys()]));
  causes.sort((a, b) => (b === "passed") - (a === "passed") || overall(b) - overall(a));
  const cell = (cause, part, count) =>
    count ? [rolloutsLink({ run: part.name, cause }, count), dim(` (${percent(count / total(part))})`)] : "";
  const rows = causes.map((cause) => [cause, ...parts.map((part, index) => cell(cause, part, counts[index].get(cause)))]);
  const heads = parts.map((part) => part.name.split(/(?<=\/)/).map((folder) => html("div", {}, folder)));
  return html("div", { onkeydown: moveInColumn }, table(["", ...heads], rows));
}
