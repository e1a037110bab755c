// One chart, with labelled axes and a cursor that the pointer, a finger or the arrow keys move from step to step.

const PLOT = { left: 56, right: 268, top: 8, bottom: 108 };
const MOST_DOTS = 40;
const MOST_UNSMOOTHED = 200;

function number(value) {
  const rounded = Number(value.toPrecision(4));
  return rounded && (Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e5) ? rounded.toExponential() : String(rounded);
}

// Round values, from at or below `low` to at or above `high`.
function ticks(low, high, leastGap = 0) {
  const rough = Math.max(leastGap, (high - low) / 5);
  const gap = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const first = Math.floor(low / gap + 1e-9);
  return Array.from({ length: Math.ceil(high / gap - 1e-9) - first + 1 }, (_, index) => (first + index) * gap);
}

// Means over a hundred stretches, which show the trend of a long, noisy run.
function smoothed(points) {
  const size = Math.ceil(points.length / 100);
  return Array.from({ length: Math.ceil(points.length / size) }, (_, index) => {
    const stretch = points.slice(index * size, (index + 1) * size);
    return [0, 1].map((axis) => stretch.reduce((sum, point) => sum + point[axis], 0) / stretch.length);
  });
}

// The two scales, and the elements that show them.
function axes(points, unit) {
  const [low, high] = points.reduce(([low, high], [, value]) => [Math.min(low, value), Math.max(high, value)], [0, 0]);
  const last = points.reduce((last, [step]) => Math.max(last, step), 1);
  const levels = unit === "share" ? [0, 0.5, 1] : ticks(low, high > low ? high : 1);
  const x = (step) => PLOT.left + ((PLOT.right - PLOT.left) * step) / last;
  const y = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (value - levels[0])) / (levels.at(-1) - levels[0]);
  const text = (attributes, words) => svg("text", { "text-anchor": "middle", ...attributes }, words);
  const drawn = [
    levels.map((value) => [
      svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
      text({ x: PLOT.left - 5, y: y(value) + 3, "text-anchor": "end" }, unit === "share" ? `${100 * value}%` : number(value)),
    ]),
    ticks(0, last, 1).filter((step) => step <= last).map((step) => text({ x: x(step), y: PLOT.bottom + 13 }, step)),
    text({ class: "axis", x: x(last / 2), y: PLOT.bottom + 26 }, "step"),
    text({ class: "axis", transform: `translate(9 ${(PLOT.top + PLOT.bottom) / 2}) rotate(-90)` }, unit),
  ];
  return { x, y, drawn };
}

function drawLine({ colour, points }, x, y) {
  const line = (points, opacity) =>
    svg("polyline", { stroke: colour, opacity, points: points.map(([step, value]) => `${x(step)},${y(value)}`).join(" ") });
  if (points.length > MOST_UNSMOOTHED) return [line(points, 0.3), line(smoothed(points), 1)];
  const dotted = points.length > MOST_DOTS ? [] : points;
  return [line(points, 1), dotted.map(([step, value]) => svg("circle", { cx: x(step), cy: y(value), r: 2, fill: colour }))];
}

const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });

function chart(title, unit, lines) {
  const points = lines.flatMap((line) => line.points);
  const steps = distinct(points.map(([step]) => step)).sort((a, b) => a - b);
  const { x, y, drawn } = axes(points, unit);
  const [cursor, readout] = [svg("g", { class: "cursor" }), html("div", { class: "readout" })];
  let index;

  function moveTo(place = index) {
    const step = steps[(index = place)];
    const readings = lines.flatMap(({ name, colour, points }) => {
      const [last, value, first = last] = points.find(([last]) => last >= step) ?? [];
      if (!(first <= step)) return [];
      const when = first < last ? `mean of steps ${first} to ${last}` : `step ${step}`;
      const words = `${lines.length > 1 ? `${name}, ` : ""}${when}: ${unit === "share" ? percent(value) : number(value)}`;
      return [{ colour, value, words }];
    });
    refill(cursor, svg("line", { x1: x(step), x2: x(step), y1: PLOT.top, y2: PLOT.bottom }),
      readings.map(({ colour, value }) => svg("circle", { cx: x(step), cy: y(value), r: 3.5, fill: colour })));
    refill(readout, readings.map(({ colour, words }) => html("div", {}, swatch(colour), words)));
    fill(plot, { "aria-valuenow": step, "aria-valuetext": readings.map(({ words }) => words).join("; ") }, []);
  }

  function followPointer({ clientX }) {
    const at = new DOMPoint(clientX).matrixTransform(plot.getScreenCTM().inverse()).x;
    const distances = steps.map((step) => Math.abs(x(step) - at));
    moveTo(distances.reduce((best, distance, place) => (distance < distances[best] ? place : best), 0));
  }

  const plot = svg("svg", {
    viewBox: "0 0 284 138", tabindex: 0, role: "slider", "aria-label": title,
    "aria-valuemin": steps[0], "aria-valuemax": steps.at(-1),
    onpointerdown: followPointer, onpointermove: followPointer,
    onkeydown: (event) => moveTo(indexAfterKey(event, index, steps.length, ["ArrowLeft", "ArrowRight"])),
  }, drawn, lines.map((line) => drawLine(line, x, y)), cursor);
  moveTo(steps.length - 1);
  return html("figure", {}, html("figcaption", {}, title), plot, readout);
}
