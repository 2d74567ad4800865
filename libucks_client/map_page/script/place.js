// The address holds the whole place, so Back, Forward, reload and a copied address need nothing else.
const SETTINGS = ["tiles", "sizes"];

function readPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  const lookUp = (key, table) => (given.has(key) ? table.get(given.get(key)) : null);
  const [folder, file, bucket] = [lookUp("in", folders), lookUp("file", files), lookUp("bucket", buckets)];
  const named = file?.definitions.filter((own) => own.label === given.get("name")) ?? [];
  // A name still finds its definition in a later map, in which the lines have moved.
  const definition = named.find((own) => own.line === Number(given.get("line"))) ?? named[0];
  const missing = { in: folder, file, bucket, name: definition };
  const lost = Object.keys(missing).find((key) => given.has(key) && !missing[key]);
  const typed = given.get("q") ?? "";
  const settings = {
    typed,
    query: typed.trim(),
    showsBuckets: given.get("tiles") === "buckets",
    isToScale: given.get("sizes") === "true",
  };
  // A search is of the whole repo. Its address keeps the place that it was begun in.
  if (settings.query) return { ...settings, folder: root, skipped: 0 };
  return {
    ...settings,
    folder: folder ?? (file ?? bucket)?.folder ?? root,
    chosen: file ?? bucket,
    definition,
    skipped: Math.max(parseInt(given.get("skip")) || 0, 0),
    lost: lost && given.get(lost),
  };
}

function addressOf(fields) {
  const given = new URLSearchParams(
    Object.entries(fields).filter(([, value]) => value !== null && value !== undefined),
  );
  return `#${given.toString().replaceAll("%2F", "/")}`;
}

function currentFields() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

// Another place, drawn with the same settings.
function addressWith(fields) {
  const current = currentFields();
  return addressOf({ ...fields, ...Object.fromEntries(SETTINGS.map((key) => [key, current[key]])) });
}

function folderAddress(folder, skipped = 0) {
  return addressWith({ in: folder.path || null, skip: skipped || null });
}

// With no `view`, the map moves to the thing's own folder.
function addressTo(thing, view) {
  if (thing.type === "folder") return folderAddress(thing);
  const around = view ? { in: view.folder.path, skip: view.skipped || null } : {};
  if (thing.type === "bucket") return addressWith({ bucket: thing.id, ...around });
  if (thing.type === "file") return addressWith({ file: thing.path, ...around });
  return addressWith({ file: thing.file.path, name: thing.label, line: thing.line, ...around });
}

// One step out: from a search to where it began, from a choice to its folder, and from a folder to the one above.
function addressAbove(place) {
  if (place.typed) return addressOf({ ...currentFields(), q: null });
  if (place.chosen) return folderAddress(place.folder, place.skipped);
  if (place.skipped) return folderAddress(place.folder);
  return folderAddress(outward(place.folder).find((above) => innermost(above) !== innermost(place.folder)) ?? root);
}
