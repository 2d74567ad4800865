// Decides which tiles are drawn, and where. It knows nothing of the document.
const LEAST_AREA = 4200; // Square pixels, which hold a label.
const [LEAST_WIDTH, LEAST_HEIGHT] = [56, 26];
const STRETCH = 1.8; // Tiles are about this much wider than tall, as their labels are.
const [HEADER, PADDING] = [22, 3];
const FEW_ENTRIES = 8;
const FEW_LEAVES = 150; // A view with more shows folders first.
const BULK = new Set(["data", "history", "foreign"]);
const MOST_TOKENS = 4000; // That a file outside the implementation counts for.

// The size that a part is drawn at. Beside an implementation, all the rest shrinks towards a sixth of the view.
function sizerFor(place) {
  const implementation = implementationSize(place.folder);
  if (place.isToScale || !implementation) return (part) => part.tokens;
  const capped = (part) => Math.min(part.tokens, MOST_TOKENS) / (BULK.has(part.file.role) ? 5 : 1);
  const rest = sum(place.folder.parts, (part) => (isImplementation(part.file) ? 0 : capped(part)));
  const scale = Math.min(Math.max(implementation / (5 * rest), 0.1), 1);
  return (part) => (isImplementation(part.file) ? part.tokens : capped(part) * scale);
}

// A bucket has a tile in each folder that it has files in, and that tile stands for those files only.
function leavesOf(folder, place) {
  if (!place.showsBuckets) return folder.own.map((file) => ({ thing: file, parts: file.parts }));
  const byBucket = grouped(
    folder.own.flatMap((file) => file.parts),
    (part) => part.bucket,
  );
  return [...byBucket].map(([bucket, parts]) => ({ thing: bucket, parts }));
}

function entriesOf(folder, place, sizeOf) {
  const inner = folder.folders.map(innermost).map((own) => ({ thing: own, parts: own.parts }));
  const entries = [...inner, ...leavesOf(folder, place)].map((entry) => ({
    ...entry,
    home: folder,
    size: sum(entry.parts, sizeOf),
  }));
  return largestFirst(
    entries.filter((entry) => entry.size > 0),
    (entry) => entry.size,
  );
}

// A squarified treemap: fill the shorter side with a row for as long as that makes its tiles squarer.
function squarified(entries, whole) {
  let { x, y, width, height } = { ...whole, x: whole.x / STRETCH, width: whole.width / STRETCH };
  const scale = (width * height) / sum(entries, (entry) => entry.size);
  const placed = [];
  for (let start = 0, end = 0; start < entries.length; start = end) {
    const side = Math.min(width, height);
    let [area, worst, least, most] = [0, Infinity, Infinity, 0];
    for (; end < entries.length; end++) {
      const own = entries[end].size * scale;
      [least, most] = [Math.min(least, own), Math.max(most, own)];
      const square = ((area + own) / side) ** 2;
      const ratio = Math.max(most / square, square / least);
      if (ratio > worst) break;
      [area, worst] = [area + own, ratio];
    }
    const [depth, isColumn] = [area / side, width >= height];
    let along = 0;
    for (const entry of entries.slice(start, end)) {
      const length = (entry.size * scale) / depth;
      const box = isColumn
        ? { x, y: y + along, width: depth, height: length }
        : { x: x + along, y, width: length, height: depth };
      placed.push({ ...entry, box: { ...box, x: box.x * STRETCH, width: box.width * STRETCH } });
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return placed;
}

function isLegible({ box }) {
  return box.width >= LEAST_WIDTH && box.height >= LEAST_HEIGHT;
}

// A small entry is enlarged to hold its label, and again if it comes out as a sliver.
function legibly(entries, box, least) {
  let placed = squarified(
    entries.map((entry) => ({ ...entry, size: Math.max(entry.size, least) })),
    box,
  );
  for (let tries = 0; tries < 8 && !placed.every(isLegible); tries++) {
    placed = squarified(
      placed.map((tile) => (isLegible(tile) ? tile : { ...tile, size: tile.size * 1.3 })),
      box,
    );
  }
  return placed;
}

// The entries that there is no room for become one tile, which opens them.
function fitted(entries, box, skipped) {
  const room = (box.width * box.height) / LEAST_AREA;
  const leading = entries.slice(0, Math.max(Math.floor(room * 0.7), 1));
  const total = sum(leading, (entry) => entry.size);
  const least = total / room;
  const atLeast = (size) => leading.filter((entry) => entry.size >= size).length;
  const worthy = Math.min(Math.max(atLeast(least / 8), FEW_ENTRIES), leading.length);
  // Up to a quarter of the room goes to enlarging.
  for (let count = Math.max(Math.min(worthy, atLeast(least) + Math.floor(room / 4)), 1); ; count--) {
    const rest = entries.slice(count);
    const size = Math.min(
      sum(rest, (own) => own.size),
      total / 4,
    );
    const merged = {
      rest,
      size,
      skipped: skipped + count,
      home: entries[0].home,
      parts: rest.flatMap((own) => own.parts),
    };
    const placed = legibly([...entries.slice(0, count), ...(rest.length > 1 ? [merged] : rest)], box, least);
    if (count === 1 || placed.every(isLegible)) return placed;
  }
}

// The tiles of a place, each folder before what is drawn inside it.
function layOut(place, whole) {
  const sizeOf = sizerFor(place);
  const top = innermost(place.folder);
  const leaves = place.showsBuckets ? new Set(top.parts.map((part) => part.bucket)).size : top.files.length;
  const favoursImplementation = !place.isToScale && implementationSize(top) > 0;
  const inside = ({ thing, box }) => {
    const share = (box.width * box.height) / (whole.width * whole.height);
    if (thing?.type !== "folder" || box.width < 110 || box.height < 70) return [];
    if (favoursImplementation && !implementationSize(thing) && share < 0.25) return [];
    const inner = {
      x: box.x + PADDING,
      y: box.y + HEADER,
      width: box.width - 2 * PADDING,
      height: box.height - HEADER - PADDING,
    };
    const tiles = fitted(entriesOf(thing, place, sizeOf), inner, 0);
    const shareOf = (test) => sum(tiles.filter(test), (tile) => sum(tile.parts, sizeOf)) / sum(thing.parts, sizeOf);
    const isWanted =
      leaves <= FEW_LEAVES || share > 0.25 || (share > 0.06 && shareOf((tile) => tile.thing?.type === "folder") > 0.5);
    return isWanted && tiles.every(isLegible) && (share > 0.25 || shareOf((tile) => tile.rest) < 0.4)
      ? tiles.flatMap(withInside)
      : [];
  };
  const withInside = (tile) => {
    const inner = inside(tile);
    return [{ ...tile, isOpen: inner.length > 0 }, ...inner];
  };
  const entries = entriesOf(top, place, sizeOf);
  const skipped = place.skipped < entries.length ? place.skipped : 0;
  if (!entries.length || whole.width < 1 || whole.height < 1) return [];
  return fitted(entries.slice(skipped), whole, skipped).flatMap(withInside);
}
