// The rows of the panel's lists. Each has one link, so the arrow keys step from row to row.
const PATH_CHARS = 44;

function labelOf(thing) {
  if (thing === root) return root.name;
  return thing.label ?? pathFrom(root, thing);
}

// A long path loses folders from its middle.
function shortPath(path) {
  const [first, ...others] = path.split(/(?<=\/)(?=.)/);
  const shortened = (cut) => [first, ...(cut ? ["…/"] : []), ...others.slice(cut)].join("");
  let cut = 0;
  while (shortened(cut).length > PATH_CHARS && cut < others.length - 2) cut++;
  return shortened(cut);
}

function linkTo(thing, ...children) {
  const title = visible(thing.type === "definition" ? placeOf(thing) : labelOf(thing));
  const label = thing.label ?? shortPath(labelOf(thing));
  return element("a", { href: addressTo(thing), title }, children.length ? children : breakable(label));
}

function row(link, aside, ...below) {
  return [element("div", { className: "row" }, link, aside && element("span", { className: "aside" }, aside)), below];
}

function detail(...children) {
  return element("div", { className: "detail" }, children);
}

function code(...children) {
  return element("code", {}, children);
}

function placeOf(definition) {
  return `${definition.file.path}:${definition.line}`;
}

// The first few, and how many are left out.
function someOf(names, count) {
  const rest = names.length - count;
  return names.slice(0, count).join(", ") + (rest > 0 ? ` and ${figure(rest)} more` : "");
}

function weightBar(weight, heaviest) {
  const bar = element("span", { className: "bar" });
  bar.style.width = `${Math.max((44 * weight) / heaviest, 2)}px`;
  return [bar, element("span", { className: "weight", title: counted(weight, "reference") }, figure(weight))];
}

// `describe` gives a link's anchor, and what to say below it.
function linkSection(title, links, describe, first = 6) {
  const rowOf = (link) => {
    const [anchor, ...below] = describe(link);
    return row(anchor, weightBar(link.weight, links[0].weight), below);
  };
  const list = section(title, links, rowOf, first);
  list?.firstChild.append(element("span", { className: "unit" }, "references"));
  return list;
}

function namesBehind(link) {
  const names = [...new Set(mostUsed(link.references).map((own) => own.other.label))];
  return names.length > 0 && detail(someOf(names, 3));
}

function withNames(link) {
  return [linkTo(link.other), namesBehind(link)];
}

// Both ends are named from the folder that they share.
function withBothEnds(link, shown) {
  const [from, to] = [link.user, link.other].map((end) => outward(end.parent ?? end.folder));
  const shared = from.find((folder) => to.includes(folder));
  const ends = [link.user, link.other].map((end) => shortPath(pathFrom(shared, end))).join(" → ");
  const within = shared !== shown && element("small", {}, ` in ${shared.name}/`);
  return [element("span", {}, linkTo(link.other, breakable(ends)), within), namesBehind(link)];
}

function definitionRow(definition) {
  const uses = weightOf(definition.incoming);
  const aside = `${uses ? `${counted(uses, "use")} · ` : ""}line ${definition.line}`;
  return row(linkTo(definition), aside, definition.summary && detail(definition.summary));
}

function noteRow(note, query = "") {
  const place = note.target === root ? "the whole repo" : note.path + (note.symbol && note.line ? `:${note.line}` : "");
  const title = [note.symbol, place].filter(Boolean).join(" · ");
  const state = { stale: "its code has changed", orphaned: "its code is gone" }[note.state];
  const text = element("p", {}, marked(note.text, query));
  return element(
    "div",
    { className: "note" },
    row(note.target ? linkTo(note.target, title) : element("span", {}, title), state),
    text,
  );
}

function matchRow(thing, query) {
  if (thing.type === "note") return noteRow(thing, query);
  const below =
    thing.type === "definition"
      ? [thing.signature && code(marked(thing.signature, query)), detail(marked(placeOf(thing), query))]
      : [];
  const summary = thing.summary && detail(marked(thing.summary, query));
  return row(linkTo(thing, marked(labelOf(thing), query)), thing.kind ?? thing.type, below, summary);
}
