// The list of rollouts. It shows the page that holds the selection, and the arrow keys move through all pages.

const PAGE = 100;

const causeOf = (rollout) => html("span", { class: rollout.cause === "passed" ? "passed" : "failed" }, rollout.cause);

function briefFacts({ run, step, group, sample, reward }, withRun) {
  const numbers = Object.entries({ step, group, sample, reward: reward?.toFixed(2) });
  return [withRun && run, ...numbers.map(([name, value]) => value !== undefined && `${name} ${value}`)].filter(Boolean);
}

function rolloutList() {
  const rows = html("div", { id: "list", role: "listbox", "aria-label": "Rollouts", onkeydown: move });
  const [previous, next] = [["Previous", -PAGE], ["Next", PAGE]].map(([word, distance]) =>
    html("button", { onclick: () => select(first + distance) }, `${word} ${PAGE}`));
  const place = dim();
  const pager = html("div", { class: "pager" }, previous, place, next);
  const current = () => rows.querySelector("[aria-selected=true]");
  let [found, selected, first] = [[], 0, 0];

  function select(index) {
    changeView({ section: "rollouts", rollout: found[index].key, compare: "" });
    current().focus();
    revealFirstWrong();
  }

  function move(event) {
    const index = indexAfterKey(event, selected, found.length, ["ArrowUp", "ArrowDown"]);
    if (found[index]) select(index);
  }

  function row(index, withRun) {
    const [rollout, chosen] = [found[index], index === selected];
    return html("div", { role: "option", "aria-selected": chosen, tabindex: chosen ? 0 : -1, onclick: () => select(index) },
      html("div", {}, rollout.id), causeOf(rollout), dim(briefFacts(rollout, withRun).map((fact) => ` · ${fact}`)));
  }

  function show(rollouts, index, withRun) {
    [found, selected, first] = [rollouts, index, index - (index % PAGE)];
    const page = found.slice(first, first + PAGE);
    refill(rows, page.map((_, offset) => row(first + offset, withRun)));
    place.textContent = `${first + 1} to ${first + page.length}`;
    [pager.hidden, previous.disabled, next.disabled] = [found.length <= PAGE, !first, first + PAGE >= found.length];
    if (!page.length) return;
    // Only the list scrolls. `scrollIntoView` would move the page too.
    const { offsetTop, offsetHeight } = current();
    rows.scrollTop = clamp(rows.scrollTop, offsetTop + offsetHeight - rows.clientHeight, offsetTop);
  }

  return { element: html("div", {}, rows, pager), show };
}
