// The repo as folders, files, buckets and notes. A part is what one bucket holds of one file.
// Folders, files and buckets all have `parts`, from which their sizes and links are added up.
const data = JSON.parse(byId("data").textContent);
const folders = new Map();
const root = folderAt("");
const fileList = data.details.files.map(fileOf);
const files = new Map(fileList.map((file) => [file.path, file]));
const buckets = new Map(data.buckets.map((bucket) => [bucket.bucket_id, bucketOf(bucket)]));
const notes = data.details.notes.map(noteOf);

function isImplementation(file) {
  return file.role === "source" || file.role === "template";
}

function splitPath(path) {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

function folderAt(path) {
  if (!folders.has(path)) {
    const [above, name] = splitPath(path);
    const parent = path ? folderAt(above) : null;
    const folder = {
      type: "folder",
      path,
      name: name || data.repo,
      parent,
      folders: [],
      own: [],
      files: [],
      parts: [],
    };
    parent?.folders.push(folder);
    folders.set(path, folder);
  }
  return folders.get(path);
}

// From the folder itself up to the root.
function outward(folder) {
  return folder ? [folder, ...outward(folder.parent)] : [];
}

// Past folders that hold nothing but one folder, as in `src/main/java`.
function innermost(folder) {
  return !folder.own.length && folder.folders.length === 1 ? innermost(folder.folders[0]) : folder;
}

function pathFrom(folder, thing) {
  return (folder.path ? thing.path.slice(folder.path.length + 1) : thing.path) + (thing.type === "folder" ? "/" : "");
}

function fileOf(given) {
  const [above, name] = splitPath(given.path);
  const file = { ...given, type: "file", name, folder: folderAt(above), parts: [] };
  file.isListed = given.definitions !== null;
  file.definitions = (given.definitions ?? []).map(([name, scope, line, kind, signature = "", summary = ""]) => {
    const label = scope ? `${scope}.${name}` : name;
    return { type: "definition", file, name, label, line, kind, signature, summary, incoming: [] };
  });
  file.folder.own.push(file);
  for (const folder of outward(file.folder)) folder.files.push(file);
  return file;
}

function addPart(file, bucket, tokens, spans) {
  const part = { file, bucket, tokens, spans, outgoing: [], incoming: [] };
  for (const holder of [file, ...outward(file.folder)]) holder.parts.push(part);
  return part;
}

function bucketOf(given) {
  const { bucket_id: id, label, role, prose } = given;
  const bucket = { type: "bucket", id, label, role, prose, folder: folderAt(given.folder) };
  bucket.parts = given.files.map(({ path, tokens, spans }) => addPart(files.get(path), bucket, tokens, spans));
  bucket.noteIds = new Set(given.notes.map((note) => note.id));
  return bucket;
}

// An empty module is in no bucket, and gets a part when something imports it.
function partAt(file, line) {
  const holder =
    file.parts.length > 1 &&
    file.parts.find((part) => part.spans.some(([first, last]) => first <= line && line <= last));
  return holder || file.parts[0] || addPart(file, null, 0, []);
}

// `target` is what it is on. An orphan has none, and belongs to the root.
function noteOf({ note, code, last_line: lastLine }) {
  const path = note.path.replace(/\/$/, "").replace(/^\.$/, "");
  const holder = note.state === "orphaned" ? null : (files.get(path) ?? folders.get(path));
  const definition =
    note.symbol && holder?.definitions.find((own) => own.line === note.line && own.label === note.symbol);
  const file = holder?.type === "file" ? holder : null;
  return {
    ...note,
    type: "note",
    code,
    lastLine,
    file,
    target: definition || holder,
    folder: file?.folder ?? holder ?? root,
  };
}

function tokensOf(thing) {
  return sum(thing.parts, (part) => part.tokens);
}

function implementationSize(thing) {
  return sum(thing.parts, (part) => (isImplementation(part.file) ? part.tokens : 0));
}

// The largest first, with tests, docs and data after all of the implementation.
function implementationFirst(things) {
  const sized = things.map((thing) => ({ thing, own: implementationSize(thing), all: tokensOf(thing) }));
  return sized.sort((a, b) => b.own - a.own || b.all - a.all).map(({ thing }) => thing);
}

function contentsOf(folder) {
  return implementationFirst([...folder.folders.map(innermost), ...folder.own]);
}

// A folder is described by its manifest, its README, or the comment that opens its package.
function describerOf(folder) {
  const tests = [
    (file) => file.role === "manifest",
    (file) => /^readme(\.|$)/i.test(file.name),
    (file) => /^(__init__\.py|mod\.rs|lib\.rs|package-info\.java)$/.test(file.name),
    (file) => file.name.endsWith(".go") && file.summary.startsWith("Package "),
  ];
  return tests.flatMap((test) => folder.own.filter((file) => file.summary && test(file)))[0];
}
