// The rollout browser: its filters, and the list and the pane that follow the view in the address.

function rolloutBrowser(parts) {
  const [rollouts, list] = [new Rollouts(parts), rolloutList()];
  const filter = (changes) => changeView({ section: "rollouts", run: runChoice.value, rollout: "", compare: "", ...changes });
  const runChoice = html("select", { "aria-label": "Run", onchange: () => filter({ run: runChoice.value, cause: "" }) },
    option(EVERY_RUN, "every run"), parts.map((part) => option(part.name, part.name)));
  const causeChoice = html("select", { "aria-label": "Cause", onchange: () => filter({ cause: causeChoice.value }) });
  const searchBox = html("input", { type: "search", placeholder: "Problem id", "aria-label": "Problem id", oninput: searchFor });
  const [note, detail] = [html("span", { id: "note", role: "status" }), html("div", { id: "detail" })];

  // A whole id is found wherever it is.
  function searchFor() {
    filter({ search: searchBox.value, ...(rollouts.wholeId(searchBox.value) && { run: EVERY_RUN, cause: "" }) });
  }

  // An address may name a run or a cause that this report lacks, and then the default stands.
  function showFilters(view) {
    const offered = (choice, value) => [...choice.options].some((option) => option.value === value);
    const run = view.run || view.rollout?.replace(/:\d+$/, "");
    runChoice.value = offered(runChoice, run) ? run : parts.at(-1).name;
    const chosen = parts.filter((part) => [EVERY_RUN, part.name].includes(runChoice.value));
    const causes = distinct(chosen.flatMap((part) => part.causes.map(([cause]) => cause)));
    refill(causeChoice, option("", "every cause"), causes.map((cause) => option(cause, cause)));
    causeChoice.value = offered(causeChoice, view.cause) ? view.cause : "";
    if (searchBox.value !== (view.search ?? "")) searchBox.value = view.search ?? "";
    return chosen;
  }

  function showCount(found, chosen, search) {
    const [shown, all] = [(part) => part.rollouts.length, total].map((count) => chosen.reduce((sum, part) => sum + count(part), 0));
    const anywhere = search.trim() ? rollouts.find({ search }).length : 0;
    refill(note, `${found.length} found`, shown < all && `, in a sample of ${shown} of ${all}. All are in rollouts.jsonl.`,
      anywhere > found.length && [" ", rolloutsLink({ run: EVERY_RUN, search }, `Show all ${anywhere} that match`)]);
  }

  function show(view) {
    const chosen = showFilters(view);
    const found = rollouts.find({ run: runChoice.value, cause: causeChoice.value, search: searchBox.value });
    const index = found.findIndex((rollout) => rollout.key === view.rollout);
    const selected = found[Math.max(0, index)];
    showCount(found, chosen, searchBox.value);
    list.show(found, Math.max(0, index), chosen.length > 1);
    refill(detail, view.rollout && index < 0 && html("p", { class: "notice" }, "The rollout that the address names is not in this report."),
      selected && rolloutDetail(selected, rollouts.others(selected), view.compare));
  }

  addEventListener("viewchange", () => show(currentView));
  return [html("div", { class: "filters" }, runChoice, causeChoice, searchBox, note), html("div", { class: "browser" }, list.element, detail)];
}
