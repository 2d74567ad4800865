// Shows the place that the address names, whenever it changes.
let shown = null;

function drawHeader(place) {
  const steps = outward(place.folder)
    .reverse()
    .map((folder) => linkTo(folder, folder.name));
  const rest = place.skipped > 0 && element("span", {}, `past the ${figure(place.skipped)} largest`);
  byId("trail").replaceChildren(...[...steps, rest].filter(Boolean));
  const settings = {
    files: ["tiles", null],
    buckets: ["tiles", "buckets"],
    implementation: ["sizes", null],
    tokens: ["sizes", "true"],
  };
  for (const [id, [key, value]] of Object.entries(settings)) {
    const current = currentFields();
    byId(id).href = addressOf({ ...current, skip: null, [key]: value });
    byId(id).ariaCurrent = (current[key] ?? null) === value;
  }
  if (search.value !== place.typed) search.value = place.typed;
  const subject = place.definition ?? place.chosen ?? place.folder;
  const title = place.query || (subject !== root && labelOf(subject));
  document.title = visible(`${title ? `${title} · ` : ""}${root.name}: libucks map`);
}

function show() {
  const place = readPlace();
  drawHeader(place);
  drawMap(place, shown);
  drawPanel(place);
  panel.scrollTop = 0;
  shown = place.chosen ?? place.folder;
  return place;
}

// Back returns to the link that was followed, even one that was behind "Show more".
function rememberPanel(event) {
  const link = event.target.closest("a");
  const own = link?.closest("section");
  if (!own) return;
  const list = [...panel.querySelectorAll("section")].indexOf(own);
  const row = [...own.querySelectorAll("a")].indexOf(link);
  history.replaceState({ list, row, scroll: panel.scrollTop }, "");
}

function restorePanel({ list, row, scroll }) {
  const own = panel.querySelectorAll("section")[list];
  const link = () => own?.querySelectorAll("a")[row];
  while (!link() && own?.querySelector("button:not([hidden])")) own.querySelector("button").click();
  panel.scrollTop = scroll;
  link()?.focus();
}

function onNavigation() {
  const wasInMap = map.contains(document.activeElement);
  const place = show();
  if (history.state) restorePanel(history.state);
  else if (place.query) search.focus();
  else if (wasInMap && !place.chosen) focusMap();
  else panel.querySelector("h2").focus();
}

// One search is one step of the history, however many keys it takes.
function onSearch() {
  const address = addressOf({ ...currentFields(), q: search.value || null });
  if (readPlace().typed) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  show();
}

function onResize() {
  const wasInMap = map.contains(document.activeElement);
  drawMap(readPlace());
  if (wasInMap) focusMap();
}

search.addEventListener("input", onSearch);
panel.addEventListener("click", rememberPanel);
addEventListener("hashchange", onNavigation);
addEventListener("keydown", onKey);
addEventListener("resize", onResize);
show();
if (history.state) restorePanel(history.state);
