// The keyboard. The map is one stop for Tab, and the arrow keys move within the map and the panel.
const search = byId("search");

function panelStops() {
  return [...panel.querySelectorAll("a, button:not([hidden])")];
}

function focusMap() {
  map.querySelector("a[tabindex='0']")?.focus();
}

// How far one box lies from another in a direction. Being off to the side counts threefold.
function distanceBetween(from, to, key) {
  const gaps = {
    ArrowLeft: from.left - to.right,
    ArrowRight: to.left - from.right,
    ArrowUp: from.top - to.bottom,
    ArrowDown: to.top - from.bottom,
  };
  const isSideways = key === "ArrowLeft" || key === "ArrowRight";
  const aside = isSideways ? Math.max(gaps.ArrowUp, gaps.ArrowDown) : Math.max(gaps.ArrowLeft, gaps.ArrowRight);
  if (gaps[key] < -1 || (isSideways && aside > -1)) return Infinity;
  const misalignment = Math.abs(isSideways ? to.top - from.top : to.left - from.left); // It settles ties.
  return gaps[key] + 3 * Math.max(aside + 5, 0) + misalignment / 100;
}

function neighbour(link, key) {
  const from = link.getBoundingClientRect();
  const others = drawn.tiles.map((tile) => ({
    tile,
    distance: distanceBetween(from, tile.link.getBoundingClientRect(), key),
  }));
  return others.filter((own) => own.distance < Infinity).sort((a, b) => a.distance - b.distance)[0]?.tile.link;
}

function keyInSearch(key) {
  if (key === "ArrowDown") panelStops()[0]?.focus();
  else if (key === "Enter" && search.value.trim()) panel.querySelector("a")?.click();
  else return false;
  return true;
}

function keyInMap(key) {
  if (!key.startsWith("Arrow")) return false;
  const next = neighbour(document.activeElement, key);
  if (next) {
    for (const tile of drawn.tiles) tile.link.tabIndex = tile.link === next ? 0 : -1;
    next.focus();
  } else if (key === "ArrowRight") panelStops()[0]?.focus();
  return true;
}

// Also with nothing in focus, so the keys work as soon as the page has loaded.
function keyInPanel(key) {
  const stops = panelStops();
  const at = stops.indexOf(document.activeElement);
  const own = stops[at]?.closest("section");
  if (key === "ArrowDown" && stops[at + 1])
    stops[at + 1].focus(); // Past the last, the key scrolls.
  else if (key === "ArrowUp") (stops[at - 1] ?? search).focus();
  else if (key === "ArrowRight")
    (stops.slice(at + 1).find((stop) => stop.closest("section") !== own) ?? stops[0])?.focus();
  else if (key === "ArrowLeft") focusMap();
  else return false;
  return true;
}

function goUp() {
  const address = addressAbove(readPlace());
  if (address !== (location.hash || "#")) location.hash = address;
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  let isTaken = true;
  if (event.key === "Escape") goUp();
  else if (event.target === search) isTaken = keyInSearch(event.key);
  else if (event.key === "/") search.focus();
  else isTaken = map.contains(event.target) ? keyInMap(event.key) : keyInPanel(event.key);
  if (isTaken) event.preventDefault();
}
