// Finding rollouts among those of all the runs.

const EVERY_RUN = "*";

class Rollouts {
  constructor(parts) {
    this.all = parts.flatMap((part) => {
      const prompts = new Map(part.prompts);
      // A rollout's key names it in the address. A line of the log stays where it is as the run goes on.
      return part.rollouts.map((rollout) =>
        ({ ...rollout, run: part.name, key: `${part.name}:${rollout.line}`, prompt: prompts.get(rollout.id) }));
    });
    this.ids = distinct([...this.all.map((rollout) => rollout.id), ...parts.flatMap((part) => part.left_out)]);
  }

  // The id that `search` spells in full, if there is one.
  wholeId(search) {
    const [text, lower] = [search.trim(), search.trim().toLowerCase()];
    return this.ids.includes(text) ? text : this.ids.find((id) => id.toLowerCase() === lower);
  }

  // A whole id finds that problem alone. Any other text finds the ids that hold it, unless they only go on with its
  // last number: `mux-2` is then the whole id of a problem that is not here, and `mux-21` is another problem.
  find({ run = EVERY_RUN, cause = "", search = "" }) {
    const [whole, text] = [this.wholeId(search), search.trim().toLowerCase()];
    const goesOn = (id) => /\d$/.test(text) && id.startsWith(text) && /^\d+$/.test(id.slice(text.length));
    const holds = (id) => id.includes(text) && !goesOn(id);
    return this.all.filter((rollout) =>
      [EVERY_RUN, rollout.run].includes(run) && ["", rollout.cause].includes(cause) &&
      (whole ? rollout.id === whole : holds(rollout.id.toLowerCase())));
  }

  // In training, the rest of its group. In an evaluation, every evaluation's other replies to its problem.
  others(one) {
    return this.all.filter((other) =>
      other !== one && other.id === one.id && other.step === one.step && other.group === one.group &&
      (one.step === undefined || other.run === one.run));
  }
}
