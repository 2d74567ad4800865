// The keyboard. The map is one stop for Tab, and the arrow keys move within the map and the panel.
const search = byId("search");
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function panelStops() {
  return [...panel.querySelectorAll("a, button:not([hidden])")];
}

function focusMap() {
  map.querySelector("a[tabindex='0']")?.focus();
}

// The nearest tile that lies wholly on that side, counting distance across the direction threefold.
function neighbour(link, [dx, dy]) {
  const from = link.getBoundingClientRect();
  const apart = (a, b, low, high) => Math.max(a[low] - b[high], b[low] - a[high]);
  const distances = drawn.tiles.map((tile) => {
    const to = tile.link.getBoundingClientRect();
    const ahead = dx ? (dx > 0 ? to.left - from.right : from.left - to.right) : dy > 0 ? to.top - from.bottom : from.top - to.bottom;
    const across = dx ? apart(from, to, "top", "bottom") : apart(from, to, "left", "right");
    const offset = Math.abs(dx ? to.top - from.top : to.left - from.left) / 100;
    return { link: tile.link, distance: ahead < -1 || (dx && across > -1) ? Infinity : ahead + 3 * Math.max(across + 5, 0) + offset };
  });
  return distances.filter((own) => own.distance < Infinity).sort((a, b) => a.distance - b.distance)[0]?.link;
}

function keyInSearch(key) {
  if (key === "ArrowDown") panelStops()[0]?.focus();
  else if (key === "Enter" && search.value.trim()) panel.querySelector("a")?.click();
  else return false;
  return true;
}

function keyInMap(key) {
  if (!(key in DIRECTIONS)) return false;
  const next = neighbour(document.activeElement, DIRECTIONS[key]);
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
  if (key === "ArrowDown" && stops[at + 1]) stops[at + 1].focus(); // Past the last, the key scrolls.
  else if (key === "ArrowUp") (stops[at - 1] ?? search).focus();
  else if (key === "ArrowRight") (stops.slice(at + 1).find((stop) => stop.closest("section") !== own) ?? stops[0])?.focus();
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
