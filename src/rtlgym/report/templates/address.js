// The view lives in the address, after the #, so that a reload or a link returns to it. Its keys are
// `section`, `run`, `cause`, `search`, `rollout` and `compare`. Each change goes through here, and raises an event.

const viewInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

let currentView = {};
let recentWrites = 0;
let lateWrite;

// Browsers allow about a hundred changes of the address in ten seconds, and a key that is held makes more.
function writeAddress() {
  const write = () => history.replaceState(null, "", addressOf(currentView));
  clearTimeout(lateWrite);
  if (++recentWrites <= 50) write();
  else lateWrite = setTimeout(write, 250);
  setTimeout(() => recentWrites--, 10_000);
}

function showView(view) {
  currentView = view;
  dispatchEvent(new Event("viewchange"));
}

// A small step, such as to the next row. It makes no entry in the history.
function changeView(changes) {
  showView({ ...currentView, ...changes });
  writeAddress();
}

// A link to a view. Back returns from it, and the keys that `changes` lacks stay as they are.
function viewLink(changes, ...children) {
  function follow(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", addressOf({ ...currentView, ...changes }));
    dispatchEvent(new Event("hashchange"));
  }
  return html("a", { href: addressOf(changes), onclick: follow }, children);
}

// A link to exactly these rollouts, whatever was chosen before.
const rolloutsLink = (filters, ...children) =>
  viewLink({ section: "rollouts", run: "", cause: "", search: "", rollout: "", compare: "", ...filters }, children);
