// The pane that shows one rollout.

const STOPS = {
  max_tokens: "The reply was cut off at the limit on tokens.",
  context_full: "The episode was cut off, because the model's context was full.",
  max_turns: "The episode ended at the limit on turns.",
};

const block = (title, text) => text && [html("h4", {}, title), html("pre", {}, text)];

function facts({ run, step, group, sample, reward, line, ...rollout }) {
  const named = { run, step, group, sample, reward: reward && number(reward), cause: causeOf(rollout), "log line": line };
  return html("dl", { class: "facts" }, Object.entries(named).map(([name, value]) =>
    value !== undefined && html("div", {}, html("dt", {}, name), " ", html("dd", {}, value))));
}

// The reply alone, or beside the one of `others` whose key is `compare`.
function reply(rollout, others, compare) {
  const text = (one) => one.completion ?? "(empty)";
  const title = (one) =>
    [`log line ${one.line}`, one.cause, ...briefFacts({ run: one.run, reward: one.reward }, one.run !== rollout.run)].join(" · ");
  const other = others.find((one) => one.key === compare);
  const choice = html("select", { id: "compare", onchange: () => choose(choice.value) }, option("", "no other reply"),
    others.map((one) => option(one.key, title(one) + (text(one) === text(rollout) ? " · same text" : ""))));
  choice.value = other?.key ?? "";

  function choose(key) {
    changeView({ section: "rollouts", rollout: rollout.key, compare: key });
    document.getElementById("compare").focus();
  }

  return [
    html("h4", {}, "Reply"),
    others.length > 0 && html("label", {}, "Compare with ", choice),
    other ? sideBySide([rollout, other].map(title), [rollout, other].map(text)) : html("pre", {}, text(rollout)),
    other && block(`Verdict of the other reply: ${other.status}`, other.feedback),
  ];
}

function turns(rollout) {
  let count = 0;
  return (rollout.turns ?? []).map(([role, text]) =>
    block(role === "assistant" ? `Turn ${++count}` : `Feedback on turn ${count}`, text || "(empty)"));
}

function rolloutDetail(rollout, others, compare) {
  const notes = [STOPS[rollout.stop_reason], rollout.masked && "This rollout was not trained on."];
  return [
    html("h3", {}, rolloutsLink({ run: EVERY_RUN, search: rollout.id, rollout: rollout.key }, rollout.id)),
    facts(rollout),
    notes.map((note) => note && html("p", { class: "notice" }, note)),
    block(`Verdict: ${rollout.status}${rollout.hinted ? ", after a hint" : ""}`, rollout.feedback),
    rollout.mismatch && [html("h4", {}, `Around the first wrong sample, ${rollout.mismatch.sample}`), waveform(rollout.mismatch)],
    reply(rollout, others, compare),
    block("Prompt", rollout.prompt),
    turns(rollout),
    block("The tools' messages", rollout.messages),
  ];
}
