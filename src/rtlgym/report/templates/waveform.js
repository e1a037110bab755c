// The waveform around the first wrong sample. The names stay in place, and the rest scrolls to that sample.

const ROW = 24;
const CHARACTER = 6.7;

// An x in the expected value is a don't-care.
const differs = (expected, actual) => [...expected].some((bit, index) => bit !== "x" && bit !== actual[index]);
const spelled = (bits) => (bits.length > 4 && /^[01]+$/.test(bits) ? `h${BigInt(`0b${bits}`).toString(16)}` : bits);

function lane(values, top, x, step, firstWrong) {
  const [high, low] = [top + 4, top + ROW - 5];
  const level = (value) => ({ 1: high, 0: low })[value.length === 1 ? value : ""];
  const drawn = [];
  for (let start = 0, end = 1; start < values.length; start = end++) {
    while (values[end] === values[start]) end++;
    const [left, right, y, middle] = [x(start), x(end), level(values[start]), (high + low) / 2];
    if (y !== undefined) {
      drawn.push(svg("path", { d: `M${left} ${(start && level(values[start - 1])) || y}V${y}H${right}` }));
      continue;
    }
    const box = `M${left} ${middle}L${left + 3} ${high}H${right - 3}L${right} ${middle}L${right - 3} ${low}H${left + 3}Z`;
    const text = spelled(values[start]);
    const room = Math.floor(((end - start) * step - 8) / CHARACTER);
    // The middle of a long stretch may be out of view, so its value stands at the first wrong sample if it can.
    const half = (Math.min(room, text.length) * CHARACTER) / 2 + 4;
    const at = start <= firstWrong && firstWrong < end ? clamp(x(firstWrong + 0.5), left + half, right - half) : (left + right) / 2;
    drawn.push(svg("path", { d: box }), svg("text", { x: at, y: low - 3.5, "text-anchor": "middle" },
      text.length > room ? `${text.slice(0, room - 1)}…` : text, svg("title", {}, values[start])));
  }
  return drawn;
}

// The clocks come first, and then the wrong outputs, so that no number of other ports can push them out of view.
function lanesOf(mismatch, [inputs, expected, actual]) {
  const isWrong = (name) => name in mismatch.expected && differs(mismatch.expected[name], mismatch.actual[name]);
  return [
    ...Object.entries(inputs).map(([name, values]) => ({ name, values, rank: mismatch.clocks?.includes(name) ? 0 : 2 })),
    ...Object.entries(expected).flatMap(([name, values]) => [
      { name, kind: "expected", values, rank: isWrong(name) ? 1 : 3 },
      { name, kind: "actual", values: actual[name], against: values, rank: isWrong(name) ? 1 : 3 },
    ]),
  ].sort((a, b) => a.rank - b.rank);
}

function waveform(mismatch) {
  const single = (values) => Object.fromEntries(Object.entries(values).map(([name, bits]) => [name, [bits]]));
  const windowed = Object.keys(mismatch.window?.expected ?? {}).length > 0;
  const lanes = lanesOf(mismatch, ["inputs", "expected", "actual"].map((key) => (windowed ? mismatch.window[key] : single(mismatch[key]))));
  const start = windowed ? mismatch.start : mismatch.sample;
  const [count, firstWrong, height] = [lanes[0].values.length, mismatch.sample - start, (lanes.length + 1) * ROW];
  const longest = Math.max(...lanes.flatMap((lane) => lane.values.map((value) => spelled(value).length)));
  const step = clamp(CHARACTER * longest + 12, 42, 130);
  const x = (index) => 1 + index * step;
  const numbers = Array.from({ length: count }, (_, index) =>
    svg("text", { x: x(index + 0.5), y: 16, "text-anchor": "middle", class: index === firstWrong ? "failed" : "dim" }, start + index));
  const rows = lanes.map(({ values, kind, against }, row) => {
    const top = (row + 1) * ROW;
    const wrong = values.map((value, index) => against && differs(against[index], value) &&
      svg("rect", { class: "wrong", x: x(index), y: top, width: step, height: ROW }));
    return svg("g", { class: kind ?? "dim" }, wrong, lane(values, top, x, step, firstWrong));
  });
  const frame = svg("rect", { class: "first-wrong", x: x(firstWrong), y: 1, width: step, height: height - 2 });
  const waves = html("div", { class: "scrolls" },
    svg("svg", { width: x(count) + 1, height, role: "img", "aria-label": "Waveform" }, frame, numbers, rows));
  new ResizeObserver(() => (waves.scrollLeft = x(firstWrong + 0.5) - waves.clientWidth / 2)).observe(waves);
  const names = [{ name: "sample" }, ...lanes].map(({ name, kind }) =>
    html("div", { class: kind ?? "dim", title: name }, html("span", {}, name), kind && ` ${kind}`));
  return html("div", { class: "waveform", style: `line-height: ${ROW}px` }, html("div", { class: "names" }, names), waves);
}
