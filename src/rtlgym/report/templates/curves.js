const COLOURS = ["#2f6fd6", "#e08a1e", "#1f9460", "#b04fc4", "#d6452f", "#1aa3b0", "#8a6d3b", "#7a7f87"];

// A metric, its title, and whether it is a share.
const CHARTS = [
  ["reward", "Reward"],
  ["format_rate", "Reward part: well-formed", true],
  ["compile_rate", "Reward part: compiles", true],
  ["pass_rate", "Reward part: pass rate", true],
  ["eval/pass@1", "Held-out pass@1", true],
  ["groups_with_signal", "Groups with a signal", true],
  ["loss", "Loss"],
  ["kl", "KL to the teacher"],
  ["entropy", "Entropy"],
  ["reply_tokens", "Reply length, tokens"],
  ["cut_off", "Cut off", true],
  ["hinted", "Hinted", true],
  ["unknown_proofs", "Unknown proofs"],
  ["errors", "Grader errors"],
];

function chart(title, isShare, lines) {
  const points = lines.flatMap((line) => line.points);
  const values = points.map(([, value]) => value);
  const low = Math.min(0, ...values);
  const high = isShare ? 1 : Math.max(...values) > low ? Math.max(...values) : low + 1;
  const last = Math.max(1, ...points.map(([step]) => step));
  const x = (step) => 42 + (190 * step) / last;
  const y = (value) => 108 - (100 * (value - low)) / (high - low);
  const label = (value) => (isShare ? `${Math.round(100 * value)}%` : String(Number(value.toPrecision(3))));
  const grid = [low, (low + high) / 2, high].flatMap((value) => [
    svg("line", { x1: x(0), x2: x(last), y1: y(value), y2: y(value), stroke: "#8883" }),
    svg("text", { x: 37, y: y(value) + 3, "text-anchor": "end" }, label(value)),
  ]);
  const drawn = lines.flatMap(({ name, colour, points }) => [
    svg("polyline", { stroke: colour, points: points.map(([step, value]) => `${x(step)},${y(value)}`).join(" ") }),
    ...(points.length > 40 ? points.slice(-1) : points).map(([step, value]) =>
      svg("circle", { cx: x(step), cy: y(value), r: 2, fill: colour },
        svg("title", {}, `${name}, step ${step}: ${label(value)}`))),
  ]);
  const steps = svg("text", { x: x(last), y: 122, "text-anchor": "end" }, `step ${last}`);
  return html("figure", {}, html("figcaption", {}, title),
    svg("svg", { viewBox: "0 0 240 126", role: "img", "aria-label": title }, grid, drawn, steps));
}

function curves(parts) {
  const trained = parts
    .filter((part) => Object.keys(part.curves).length)
    .map((part, index) => ({ ...part, colour: COLOURS[index % COLOURS.length] }));
  // In a mix, each source has charts of its own, which show whether one is being forgotten.
  const bySource = [...new Set(trained.flatMap((part) => Object.keys(part.curves)))].flatMap((metric) => {
    const [, heldOut, source] = metric.match(/^(eval\/)?source\/(.*)\/pass(_rate|@1)$/) ?? [];
    return source ? [[metric, `${heldOut ? "Held-out pass@1" : "Pass rate"}: ${source}`, true]] : [];
  });
  const charts = [...CHARTS, ...bySource].map(([metric, title, isShare]) => {
    const lines = trained.filter((part) => part.curves[metric]).map((part) => ({ ...part, points: part.curves[metric] }));
    return lines.length ? chart(title, isShare, lines) : null;
  });
  const legend = trained.map((part) => html("span", { style: `color: ${part.colour}` }, `● ${part.name}`));
  return trained.length ? [html("div", { class: "legend" }, legend), html("div", { class: "charts" }, charts)] : [];
}
