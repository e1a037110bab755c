// The tables of scores: each evaluation's, and those that a study pooled over its seeds.

const SHARES = { "selected_pass@1": "selected by agreement, with no test", mutants_caught: "mutants caught" };

function score(group, metric) {
  if (group?.[metric] === undefined) return "";
  return [percent(group[metric]), dim(` (${group.intervals[metric].map(percent).join(" to ")})`)];
}

function evaluations(parts) {
  const scored = parts.filter((part) => part.summary?.intervals);
  if (!scored.length) return [];
  const metrics = distinct(scored.flatMap((part) => Object.keys(part.summary.intervals)));
  const counts = ["error", "unsupported", "missing"].filter((name) => scored.some((part) => part.summary[name]));
  const shares = Object.keys(SHARES).filter((key) => scored.some((part) => key in part.summary));
  const overall = table(
    [
      "", ...metrics.map((metric) => `${metric} (95% interval)`), ...shares.map((key) => SHARES[key]),
      "protocol", "problems", "repaired", "samples", "compile", "cut off", ...counts,
    ],
    scored.map(({ name, summary }) => [
      [rolloutsLink({ run: name }, name), summary.incomplete && " (incomplete)"],
      ...metrics.map((metric) => score(summary, metric)),
      ...shares.map((key) => (key in summary ? percent(summary[key]) : "")),
      summary.protocol ?? "rtlgym", summary.problems, summary.repaired ?? "not recorded",
      summary.samples, percent(summary.compiled), percent(summary.cut_off),
      ...counts.map((count) => summary[count]),
    ]),
  );
  const splits = ["category", "difficulty"].map((label) => {
    const groups = scored.map((part) => new Map(Object.entries(part.summary[`by_${label}`])));
    const names = distinct(groups.flatMap((group) => [...group.keys()])).sort();
    const rows = names.map((name) => [name, ...groups.map((group) => score(group.get(name), "pass@1"))]);
    const heads = ["", ...scored.map((part) => part.name)];
    return names.length > 1 && html("details", {}, html("summary", {}, `pass@1 by ${label}`), table(heads, rows));
  });
  return [overall, ...splits];
}

function pooledTable(title, stages) {
  const points = (share) => `${share < 0 ? "" : "+"}${(100 * share).toFixed(1)}`;
  const gain = (gain) => gain && [points(gain.difference), dim(` (${gain.interval.map(points).join(" to ")})`)];
  const seeds = distinct(stages.flatMap(([, scores]) => Object.keys(scores.seeds)));
  const rivals = distinct(stages.flatMap(([, scores]) => Object.keys(scores.gains ?? {})));
  const counts = ["error", "unsupported"].filter((name) => stages.some(([, scores]) => scores[name]));
  const heads = [
    "", "pass@1 (95% interval)", ...seeds.map((seed) => `seed ${seed}`),
    ...rivals.map((rival) => `points gained on ${rival}`), ...counts,
  ];
  const rows = stages.map(([stage, scores]) => [
    stage, score(scores, "pass@1"), ...seeds.map((seed) => seed in scores.seeds && percent(scores.seeds[seed])),
    ...rivals.map((rival) => gain(scores.gains?.[rival])), ...counts.map((name) => scores[name]),
  ]);
  const { problems, overlap } = stages.at(-1)[1];
  const overlapping = overlap ? `, of which ${overlap.length} overlap the training set` : "";
  return [html("h3", {}, `${title}: ${problems} problems${overlapping}`), table(heads, rows)];
}

function pooled(studies) {
  return studies.flatMap(({ name, stages }) => [
    pooledTable(name, stages),
    Object.keys(stages[0][1].also ?? {}).map((other) =>
      pooledTable(`${name}, ${other}`, stages.map(([stage, scores]) => [stage, scores.also[other]]))),
  ]);
}
