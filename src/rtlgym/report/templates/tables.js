const SHARES = { "selected_pass@1": "selected by agreement, with no test", mutants_caught: "mutants caught" };

function score(group, metric) {
  if (group?.[metric] === undefined) return "";
  return [percent(group[metric]), html("span", { class: "dim" }, ` (${group.intervals[metric].map(percent).join(" to ")})`)];
}

function evaluations(parts) {
  const scored = parts.filter((part) => part.summary?.intervals);
  if (!scored.length) return [];
  const metrics = [...new Set(scored.flatMap((part) => Object.keys(part.summary.intervals)))];
  const counts = ["error", "unsupported", "missing"].filter((name) => scored.some((part) => part.summary[name]));
  const shares = Object.keys(SHARES).filter((key) => scored.some((part) => key in part.summary));
  const overall = table(
    [
      "", ...metrics.map((metric) => `${metric} (95% interval)`), ...shares.map((key) => SHARES[key]),
      "protocol", "problems", "repaired", "samples", "compile", "cut off", ...counts,
    ],
    scored.map(({ name, summary }) => [
      summary.incomplete ? `${name} (incomplete)` : name,
      ...metrics.map((metric) => score(summary, metric)),
      ...shares.map((key) => (key in summary ? percent(summary[key]) : "")),
      summary.protocol ?? "rtlgym", summary.problems, summary.repaired ?? "not recorded",
      summary.samples, percent(summary.compiled), percent(summary.cut_off),
      ...counts.map((count) => summary[count]),
    ]),
  );
  const splits = ["category", "difficulty"].map((label) => {
    const groups = scored.map((part) => new Map(Object.entries(part.summary[`by_${label}`])));
    const names = [...new Set(groups.flatMap((group) => [...group.keys()]))].sort();
    const rows = names.map((name) => [name, ...groups.map((group) => score(group.get(name), "pass@1"))]);
    const heads = ["", ...scored.map((part) => part.name)];
    return names.length > 1 && html("details", {}, html("summary", {}, `pass@1 by ${label}`), table(heads, rows));
  });
  return [overall, ...splits];
}

function causeTable(parts, browse) {
  const counts = parts.map((part) => new Map(part.causes));
  const overall = (cause) => counts.reduce((sum, count) => sum + (count.get(cause) ?? 0), 0);
  const causes = [...new Set(counts.flatMap((count) => [...count.keys()]))];
  causes.sort((a, b) => (b === "passed") - (a === "passed") || overall(b) - overall(a));
  const cell = (cause, index) => {
    const count = counts[index].get(cause);
    const share = count && html("span", { class: "dim" }, ` (${percent(count / total(parts[index]))})`);
    return count ? html("button", { class: "link", onclick: () => browse(index, cause) }, count, share) : "";
  };
  const rows = causes.map((cause) => [cause, ...parts.map((_, index) => cell(cause, index))]);
  return table(["", ...parts.map((part) => part.name)], rows);
}

function settings(parts) {
  return parts.map((part) =>
    html("details", {}, html("summary", {}, `${part.name} (protocol ${part.summary?.protocol ?? "rtlgym"})`),
      html("pre", {}, JSON.stringify(part.config, null, 2))));
}
