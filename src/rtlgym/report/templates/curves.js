// The charts of training. Each stage has its own, and the runs or seeds of one stage share them.

const COLOURS = ["#2f6fd6", "#c9740a", "#1f9460", "#b04fc4", "#d6452f", "#1597a3", "#8a6d3b", "#7a7f87"];

// A metric, its title, and the label of its axis. A share is shown from 0 to 100%.
const CHARTS = [
  ["reward", "Reward", "reward"],
  ["pass_rate", "Pass rate", "share"],
  ["compile_rate", "Replies that compile", "share"],
  ["format_rate", "Well-formed replies", "share"],
  ["eval/pass@1", "Held-out pass@1", "share"],
  ["groups_with_signal", "Groups with a signal", "share"],
  ["loss", "Loss", "loss"],
  ["replay_loss", "Loss on replayed examples", "loss"],
  ["learning_rate", "Learning rate", "rate"],
  ["grad_norm", "Gradient norm", "norm"],
  ["kl", "KL divergence", "nats"],
  ["entropy", "Entropy", "nats"],
  ["reply_tokens", "Reply length", "tokens"],
  ["turns", "Replies in an episode", "turns"],
  ["cut_off", "Cut off", "share"],
  ["hinted", "Hinted", "share"],
  ["unknown_proofs", "Unknown proofs", "rollouts"],
  ["errors", "Grader errors", "rollouts"],
];

// In a mix, each source has charts of its own, which show whether one is being forgotten.
function chartsOfSources(parts) {
  return distinct(parts.flatMap((part) => Object.keys(part.curves))).flatMap((metric) => {
    const [, heldOut, source] = metric.match(/^(eval\/)?source\/(.*)\/pass(_rate|@1)$/) ?? [];
    return source ? [[metric, `${heldOut ? "Held-out pass@1" : "Pass rate"}: ${source}`, "share"]] : [];
  });
}

function stageCurves(parts) {
  const runs = parts.map((part, index) => ({ ...part, colour: COLOURS[index % COLOURS.length] }));
  const charts = [...CHARTS, ...chartsOfSources(runs)].map(([metric, title, unit]) => {
    const lines = runs.filter((run) => run.curves[metric]).map((run) => ({ ...run, points: run.curves[metric] }));
    return lines.length > 0 && chart(title, unit, lines);
  });
  const legend = runs.map((run) => html("span", {}, swatch(run.colour), run.name));
  return html("div", { class: "stage" }, html("h3", { class: "legend" }, legend), html("div", { class: "charts" }, charts));
}

function curves(parts) {
  const trained = parts.filter((part) => Object.keys(part.curves).length);
  return distinct(trained.map((part) => part.stage)).map((stage) => stageCurves(trained.filter((part) => part.stage === stage)));
}
