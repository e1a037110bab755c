// The waveform around the first wrong sample. The names stay in place, and the rest scrolls to that sample.

const ROW = 24;
const CHARACTER = 6.7;

// An x in the expected value is a don't-care.
const firstDifference = (expected, actual) => [...expected].findIndex((bit, index) => bit !== "x" && bit !== actual[index]);
const differs = (expected, actual) => firstDifference(expected, actual) >= 0;
const spelled = (bits) => (bits.length > 4 && /^[01]+$/.test(bits) ? `h${BigInt(`0b${bits}`).toString(16)}` : bits);

// A value that has no room for all of its digits keeps the one that holds `bit`, counted from the lowest.
function shortened(bits, room, bit = bits.length - 1) {
  const text = spelled(bits);
  const digit = text.length - 1 - (text === bits ? bit : Math.floor(bit / 4));
  if (text.length <= room) return text;
  if (digit < room - 1) return `${text.slice(0, room - 1)}…`;
  return digit > text.length - room ? `…${text.slice(1 - room)}` : `…${text.slice(digit, digit + room - 2)}…`;
}

function lane({ values, wrongBit }, top, x, step, firstWrong) {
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
    const text = shortened(values[start], Math.floor(((end - start) * step - 8) / CHARACTER), wrongBit);
    // The middle of a long stretch may be out of view, so its value stands at the first wrong sample if it can.
    const half = (text.length * CHARACTER) / 2 + 4;
    const at = start <= firstWrong && firstWrong < end ? clamp(x(firstWrong + 0.5), left + half, right - half) : (left + right) / 2;
    drawn.push(svg("path", { d: box }), svg("text", { x: at, y: low - 3.5, "text-anchor": "middle" },
      text, svg("title", {}, values[start])));
  }
  return drawn;
}

// The clocks come first, and then the wrong outputs, so that no number of other ports can push them out of view.
function lanesOf(mismatch, [inputs, expected, actual]) {
  const isWrong = (name) => name in mismatch.expected && differs(mismatch.expected[name], mismatch.actual[name]);
  const wrongBit = (name) => mismatch.expected[name].length - 1 - firstDifference(mismatch.expected[name], mismatch.actual[name]);
  const output = (name) => (isWrong(name) ? { name, rank: 1, wrongBit: wrongBit(name) } : { name, rank: 3 });
  return [
    ...Object.entries(inputs).map(([name, values]) => ({ name, values, rank: mismatch.clocks?.includes(name) ? 0 : 2 })),
    ...Object.entries(expected).flatMap(([name, values]) => [
      { ...output(name), kind: "expected", values },
      { ...output(name), kind: "actual", values: actual[name], against: values },
    ]),
  ].sort((a, b) => a.rank - b.rank);
}

// On a short screen the list and the verdict can push it off the bottom.
function revealFirstWrong() {
  const bottom = document.querySelector(".waveform .wrong")?.getBoundingClientRect().bottom ?? 0;
  scrollBy(0, Math.max(0, bottom + ROW - innerHeight));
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
    return svg("g", { class: kind ?? "dim" }, wrong, lane(lanes[row], top, x, step, firstWrong));
  });
  const frame = svg("rect", { class: "first-wrong", x: x(firstWrong), y: 1, width: step, height: height - 2 });
  const waves = html("div", { class: "scrolls" },
    svg("svg", { width: x(count) + 1, height, role: "img", "aria-label": "Waveform" }, frame, numbers, rows));
  new ResizeObserver(() => (waves.scrollLeft = x(firstWrong + 0.5) - waves.clientWidth / 2)).observe(waves);
  const names = [{ name: "sample" }, ...lanes].map(({ name, kind }) =>
    html("div", { class: kind ?? "dim", title: name }, html("span", {}, name), kind && ` ${kind}`));
  return html("div", { class: "waveform", style: `line-height: ${ROW}px` }, html("div", { class: "names" }, names), waves);
}
