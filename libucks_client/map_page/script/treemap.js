// Draws the tiles, and marks on them a choice, its links, or a search's matches.
const map = byId("map");
const ROLES = {
  source: "source",
  template: "templates",
  test: "tests",
  example: "examples",
  style: "styles",
  sql: "SQL",
  manifest: "build",
  config: "config",
  docs: "docs",
  data: "data",
  history: "changelogs",
  foreign: "vendored or generated",
  declarations: "declarations",
};
const LEAST_FONT = 9;
let drawn = { tiles: [], tileOf: new Map() };

function mainRole(parts, sizeOf) {
  return largestFirst(
    grouped(parts, (part) => part.file.role),
    ([, own]) => sum(own, sizeOf),
  )[0][0];
}

function nameOf(tile) {
  if (tile.rest) return `${figure(tile.rest.length)} more`;
  return tile.thing.type === "bucket" ? tile.thing.label : pathFrom(tile.home, tile.thing);
}

function someNames(names) {
  return names.slice(0, 8).join(", ") + (names.length > 8 ? ", …" : "");
}

// By what other code uses most, with each member under its type's name. A file adds those that nothing else uses.
function mainNames(thing) {
  const stem = thing.type === "file" && thing.name.split(".")[0];
  const outermost = ({ label, name, kind }) =>
    kind === "section" ? name : label.split(".").find((part) => part !== stem);
  const used = centralDefinitions(thing).flatMap((link) => link.references);
  const others = thing.definitions?.filter((own) => own.kind !== "variable") ?? [];
  return [
    ...new Set([
      ...linksBy(used, (own) => outermost(own.definition)).map((link) => link.other),
      ...others.map(outermost),
    ]),
  ].filter(Boolean);
}

// The paragraphs below the name of a closed tile, of which it shows what fits.
function captionsOf(tile) {
  if (tile.rest) return [someNames(tile.rest.map(nameOf))];
  const { thing } = tile;
  if (thing.type === "bucket")
    return [someNames(largestFirst(tile.parts, (part) => part.tokens).map((part) => part.file.name))];
  const names = someNames(mainNames(thing));
  if (thing.type === "file") return [thing.summary, names];
  const contents = someNames(contentsOf(thing).map((own) => pathFrom(thing, own)));
  return [describerOf(thing)?.summary, contents, names && `Most used: ${names}`];
}

// Shrinks a name with a word that is too wide, and cuts each tile's text after its last whole line.
// Each step reads all the tiles before it writes to any, so the browser lays them out only twice.
function fitText(tiles) {
  const names = tiles.map(({ link }) => link.firstChild);
  const sizes = names.map(
    (name) => (parseFloat(getComputedStyle(name).fontSize) * name.clientWidth) / name.scrollWidth,
  );
  names.forEach((name, place) => (name.style.fontSize = `${Math.max(Math.floor(sizes[place] * 2) / 2, LEAST_FONT)}px`));
  const linesOf = (node) =>
    (node.parentNode.clientHeight - node.offsetTop) / parseFloat(getComputedStyle(node).lineHeight);
  const cuts = tiles.flatMap(({ link }) =>
    [...link.children].map((node) => ({ node, lines: Math.floor(linesOf(node)) })),
  );
  for (const { node, lines } of cuts) {
    if (lines < 1 && node.previousSibling) node.remove();
    else node.style.webkitLineClamp = Math.max(lines, 1);
  }
}

// Long names wrap where their words meet.
function breakable(name) {
  return name
    .split(/(?<=[^_][/_-])(?=[^_])|(?<=\w)(?=\.\w)|(?<=[a-z])(?=[A-Z])/)
    .map((word) => [word, element("wbr", {})]);
}

function hasNotes(tile) {
  if (tile.isOpen) return notes.some((note) => note.target === tile.thing);
  const parts = new Set(tile.parts);
  return notes.some((note) => {
    if (note.file) return parts.has(partAt(note.file, note.line));
    return tile.thing?.type === "folder" && outward(note.folder).includes(tile.thing);
  });
}

// An open folder is a frame behind its tiles, and only its header is a link.
function drawTile(tile, place) {
  const { x, y, width, height } = tile.box;
  const isFolder = tile.thing?.type === "folder";
  // The rest of an inner folder opens that whole folder, which then has room for more of it.
  const skipped = tile.home === innermost(place.folder) ? tile.skipped : 0;
  const href = tile.rest ? folderAddress(tile.home, skipped) : addressTo(tile.thing, place);
  const size = isFolder ? counted(tile.thing.files.length, "file") : "";
  const title = visible([nameOf(tile), size, counted(tokensOf(tile), "token")].filter(Boolean).join(" · "));
  const link = element("a", { href, title, tabIndex: -1 }, element("b", {}, breakable(nameOf(tile))));
  if (size) link.append(element("small", {}, size));
  const captions = tile.isOpen || width < 100 || height < 56 ? [] : captionsOf(tile);
  link.append(...captions.filter(Boolean).map((caption) => element("span", {}, caption)));
  const node = element(
    "div",
    { className: `tile ${tile.thing?.type ?? "rest"}` },
    link,
    element("div", { className: "badges" }),
  );
  node.dataset.role = tile.role;
  node.classList.toggle("open", tile.isOpen);
  node.classList.toggle("narrow", width < 84);
  node.classList.toggle("noted", hasNotes(tile));
  Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return { ...tile, node, link };
}

// `left` is what was shown before, whose tile the keyboard comes back to.
function drawMap(place, left) {
  const sizeOf = sizerFor(place);
  const laidOut = layOut(place, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
  const tiles = laidOut.map((tile) => drawTile({ ...tile, role: mainRole(tile.parts, sizeOf) }, place));
  const closed = tiles.filter((tile) => !tile.isOpen);
  drawn = { tiles, tileOf: new Map(closed.flatMap((tile) => tile.parts.map((part) => [part, tile]))) };
  map.replaceChildren(...tiles.map((tile) => tile.node));
  fitText(closed);
  if (!root.parts.length) map.append(soft("No files are indexed. “libucks status” says which were skipped, and why."));

  const chosen = place.definition ? [partAt(place.chosen, place.definition.line)] : (place.chosen?.parts ?? []);
  const holders = chosen.map((part) => drawn.tileOf.get(part)).filter(Boolean);
  for (const tile of holders) tile.node.classList.add("chosen");
  const start = holders[0] ?? tiles.find((tile) => left && tile.thing === left) ?? tiles[0];
  if (start) start.link.tabIndex = 0;
  const roles = Object.keys(ROLES).filter((role) => closed.some((tile) => tile.role === role));
  byId("roles").replaceChildren(...roles.map(keyOf));

  const mark = () => (place.query ? markMatches(matchesOf(place.query)) : markLinks(place.definition ?? place.chosen));
  for (const tile of place.query ? [] : tiles.filter((own) => own.thing)) {
    tile.link.onmouseenter = () => markLinks(tile.thing);
    tile.link.onfocus = () => tile.link.matches(":focus-visible") && markLinks(tile.thing);
    tile.link.onmouseleave = tile.link.onblur = mark;
  }
  mark();
}

function keyOf(role) {
  const key = element("span", { className: "key" }, ROLES[role]);
  key.dataset.role = role;
  return key;
}

function clearBadges() {
  for (const tile of drawn.tiles) tile.node.lastChild.replaceChildren();
}

function addBadge(tile, className, text) {
  tile.node.lastChild.append(element("span", { className }, text));
}

function markLinks(thing) {
  clearBadges();
  if (!thing) return;
  const { outgoing = [], incoming } = thing.type === "definition" ? thing : referencesOf(thing);
  for (const link of linksBy(outgoing, (own) => drawn.tileOf.get(own.to)))
    addBadge(link.other, "uses", `→${figure(link.weight)}`);
  for (const link of linksBy(incoming, (own) => drawn.tileOf.get(own.from)))
    addBadge(link.other, "used", `←${figure(link.weight)}`);
}

function markMatches(matches) {
  clearBadges();
  const tileOf = ({ thing }) => drawn.tileOf.get(thing.file ? partAt(thing.file, thing.line) : thing.parts?.[0]);
  const byTile = grouped(matches, tileOf);
  for (const tile of drawn.tiles.filter((own) => !own.isOpen)) {
    tile.node.classList.toggle("dim", !byTile.has(tile));
    if (byTile.has(tile)) addBadge(tile, "matches", figure(byTile.get(tile).length));
  }
}
