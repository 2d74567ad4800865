"use strict";
// Everything from the repo reaches the page as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const [trail, search, map, panel] = ["trail", "search", "map", "panel"].map((id) => document.getElementById(id));
const COLOURS = { source: [208, 62], test: [140, 34], example: [275, 38], docs: [42, 66], data: [20, 16], history: [0, 30], foreign: [0, 0], declarations: [185, 30] };
const TITLE_HEIGHT = 18;
const byId = new Map(data.buckets.map((bucket) => [bucket.bucket_id, bucket]));
const root = folderTree();
let shown = root;
let chosen = null;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function coloured(node, role) {
  node.style.setProperty("--hue", COLOURS[role][0]);
  node.style.setProperty("--strength", `${COLOURS[role][1]}%`);
  return node;
}

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function folderTree() {
  const make = (name, parent) => ({ name, parent, folders: new Map(), own: [], all: [], tokens: 0 });
  const top = make(data.repo.split("/").pop(), null);
  for (const bucket of data.buckets) {
    let folder = top;
    for (const name of bucket.folder.split("/").filter(Boolean)) {
      if (!folder.folders.has(name)) folder.folders.set(name, make(name, folder));
      folder = folder.folders.get(name);
    }
    folder.own.push(bucket);
    bucket.home = folder;
    for (; folder; folder = folder.parent) {
      folder.all.push(bucket);
      folder.tokens += bucket.tokens;
    }
    const files = bucket.files.flatMap((file) => [file.path, ...file.spans.map((span) => span[2])]);
    bucket.words = [bucket.bucket_id, bucket.label, bucket.prose, ...files, ...bucket.notes.map((note) => note.text)].join("\n").toLowerCase();
  }
  return top;
}

// A squarified treemap: fill the shorter side with a row for as long as that makes its tiles squarer.
function* tiles(items, { x, y, width, height }) {
  items = [...items].sort((a, b) => b.tokens - a.tokens);
  const scale = (width * height) / items.reduce((sum, item) => sum + item.tokens, 0);
  for (let start = 0, end = 0; start < items.length; start = end) {
    const side = Math.min(width, height);
    let area = 0;
    for (let worst = Infinity; end < items.length; end++) {
      const more = area + items[end].tokens * scale;
      const depth = (more / side) ** 2;
      const next = Math.max((items[start].tokens * scale) / depth, depth / (items[end].tokens * scale));
      if (next > worst) break;
      [area, worst] = [more, next];
    }
    const depth = area / side;
    const upright = width >= height;
    let along = 0;
    for (const item of items.slice(start, end)) {
      const length = (item.tokens * scale) / depth;
      yield [item, upright ? { x, y: y + along, width: depth, height: length } : { x: x + along, y, width: length, height: depth }];
      along += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
}

function put(node, { x, y, width, height }) {
  Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  map.append(node);
}

function drawFolder(folder, area, matches) {
  for (const [item, box] of tiles([...folder.own, ...folder.folders.values()], area)) {
    if (item.bucket_id) drawBucket(item, box, matches);
    else if (box.width < 44 || box.height < 2.5 * TITLE_HEIGHT) drawFolder(item, box, matches);
    else {
      let [inner, name] = [item, `${item.name}/`];
      while (!inner.own.length && inner.folders.size === 1) {
        [inner] = inner.folders.values();
        name += `${inner.name}/`;
      }
      const title = `${name} (${count(inner.tokens, "token")})`;
      put(element("button", { className: "folder", title, onclick: () => show(inner, null) }, name), { ...box, height: TITLE_HEIGHT });
      drawFolder(inner, { x: box.x + 2, y: box.y + TITLE_HEIGHT, width: box.width - 4, height: box.height - TITLE_HEIGHT - 2 }, matches);
    }
  }
}

function drawBucket(bucket, box, matches) {
  const roomy = box.width > 56 && box.height > 24;
  const title = `${bucket.label} (${count(bucket.tokens, "token")})`;
  const tile = coloured(element("button", { className: "tile", title, onclick: () => show(roomy ? shown : bucket.home, bucket) }), bucket.role);
  tile.classList.toggle("dim", !matches.has(bucket));
  tile.classList.toggle("chosen", bucket === chosen);
  tile.classList.toggle("noted", bucket.notes.length > 0);
  const [subject, ...topics] = bucket.label.split(": ");
  if (roomy) tile.append(element("span", {}, subject));
  if (roomy && box.height > 60) tile.append(element("small", {}, topics.join(": ")));
  put(tile, box);
}

function section(title, items) {
  return items.length ? [element("h3", {}, title), element("ul", {}, ...items.map((item) => element("li", {}, item)))] : [];
}

function linkTo(bucket) {
  const link = element("button", { onclick: () => show(bucket.home, bucket) }, bucket.label);
  return element("div", {}, link, element("small", {}, ` ${bucket.folder || "."}/`));
}

function noteOf(note) {
  const state = note.state === "current" ? "" : ` (${note.state})`;
  return element("div", { className: "note" }, element("small", {}, `${note.symbol || note.path}${state}\n`), note.text);
}

function fileOf(file) {
  const spans = file.spans.map(([start, end, name]) => `${start}-${end}  ${name}`).join("\n");
  return element("details", {}, element("summary", {}, file.path, element("small", {}, ` ${count(file.tokens, "token")}`)), element("pre", {}, spans));
}

function describeBucket(bucket) {
  return [
    element("h2", {}, bucket.label),
    element("p", { className: "soft" }, `${bucket.bucket_id} · ${bucket.role} · ${count(bucket.tokens, "token")}`),
    ...section("Notes", bucket.notes.map(noteOf)),
    ...section("Prose", [element("pre", {}, bucket.prose)]),
    ...section("Files", bucket.files.map(fileOf)),
    ...section("Uses", bucket.links.map((id) => linkTo(byId.get(id)))),
    ...section("Used by", data.buckets.filter((other) => other.links.includes(bucket.bucket_id)).slice(0, 30).map(linkTo)),
  ];
}

function describeFolder(folder) {
  const notes = new Map(folder.all.flatMap((bucket) => bucket.notes).map((note) => [note.id, note]));
  const roles = Object.keys(COLOURS).filter((role) => folder.all.some((bucket) => bucket.role === role));
  return [
    element("h2", {}, folder === root && data.branch ? `${folder.name} (${data.branch})` : folder.name),
    element("p", { className: "soft" }, `${count(folder.all.length, "bucket")} · ${count(folder.tokens, "token")}`),
    element("p", {}, "A tile's area is its bucket's size. Click a tile to read it, or a folder to zoom in. Escape zooms out."),
    ...section("Kinds", roles.map((role) => element("span", {}, coloured(element("span", { className: "key" }), role), role))),
    ...section("Notes", [...notes.values(), ...(folder === root ? data.orphans : [])].map(noteOf)),
    ...section("Largest", [...folder.all].sort((a, b) => b.tokens - a.tokens).slice(0, 12).map(linkTo)),
  ];
}

function show(folder, bucket) {
  [shown, chosen] = [folder, bucket];
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const inLabel = (one) => words.filter((word) => one.label.toLowerCase().includes(word)).length;
  const matches = data.buckets.filter((one) => words.every((word) => one.words.includes(word))).sort((a, b) => inLabel(b) - inLabel(a));
  trail.replaceChildren();
  for (let step = folder; step; step = step.parent) trail.prepend(element("button", { onclick: show.bind(null, step, null) }, step.name));
  map.replaceChildren();
  drawFolder(folder, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }, new Set(matches));
  const results = () => [element("h2", {}, `${count(matches.length, "bucket")} found`), ...section("Best first", matches.slice(0, 100).map(linkTo))];
  panel.replaceChildren(...(bucket ? describeBucket(bucket) : words.length ? results() : describeFolder(folder)));
  panel.scrollTop = 0;
}

document.title = `${root.name}: libucks map`;
search.addEventListener("input", () => show(root, null));
addEventListener("resize", () => show(shown, chosen));
addEventListener("keydown", (event) => event.key === "Escape" && show(chosen ? shown : shown.parent || root, null));
show(root, null);
