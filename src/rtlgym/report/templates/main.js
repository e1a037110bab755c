// Filling the sections, and going to the place that the address names.

function showSection(id, children) {
  const section = document.getElementById(id);
  section.hidden = !children.length;
  if (section.hidden) return;
  document.getElementById("contents").append(viewLink({ section: id }, section.querySelector("h2").textContent), " ");
  fill(section, {}, children);
}

function settings(parts) {
  return parts.map((part) =>
    html("details", {}, html("summary", {}, `${part.name} (protocol ${part.summary?.protocol ?? "rtlgym"})`),
      html("pre", {}, JSON.stringify(part.config, null, 2))));
}

function followAddress() {
  showView(viewInAddress());
  const section = [...document.querySelectorAll("section")].find(({ id }) => id === currentView.section);
  (section?.querySelector("[aria-selected=true]") ?? section?.querySelector("h2"))?.focus({ preventScroll: true });
  section?.scrollIntoView();
  if (section?.id === "rollouts") revealFirstWrong();
}

const { parts, studies } = JSON.parse(document.getElementById("data").textContent);
const graded = parts.filter((part) => part.causes.length);

showSection("pooled", pooled(studies));
showSection("evaluations", evaluations(parts));
showSection("curves", curves(parts));
showSection("causes", graded.length ? [causeTable(graded)] : []);
showSection("rollouts", graded.length ? rolloutBrowser(graded) : []);
showSection("settings", settings(parts));
addEventListener("hashchange", followAddress);
followAddress();
