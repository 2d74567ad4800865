// What the panel says of a folder, a file, a definition, a bucket or a search.
const panel = byId("panel");

function drawPanel(place) {
  const lost = place.lost && caveat(`This map has no “${place.lost}”.`);
  panel.replaceChildren(element("div", {}, lost, describe(place)));
}

function describe(place) {
  if (place.query) return describeSearch(place.query);
  if (place.definition) return describeDefinition(place.definition);
  if (place.chosen) return place.chosen.type === "file" ? describeFile(place.chosen) : describeBucket(place.chosen);
  return describeFolder(place.folder);
}

function heading(title, ...facts) {
  return [element("h2", { tabIndex: -1 }, breakable(title)), soft(facts.filter(Boolean).join(" · "))];
}

function caveat(text) {
  return element("p", { className: "caveat" }, text);
}

// Whether the links of these files may be incomplete, and why.
function limitsOf(own) {
  const isUnread = (file) => file.is_parsed && !file.references && file.role !== "foreign";
  const unread = fileList.filter(isUnread);
  if (!unread.length) return null;
  const kinds = [...grouped(unread, (file) => ROLES[file.role])].map(
    ([role, some]) => `${role}: ${figure(some.length)}`,
  );
  const here = own.length < fileList.length && own.filter(isUnread).length;
  return caveat(
    `Links are read from at most ${figure(data.details.most_tokens)} tokens of code. ` +
      `References from ${counted(unread.length, "file")} (${kinds.join(", ")}) are not counted` +
      (here ? `, ${figure(here)} of them here.` : "."),
  );
}

function unlistedIn(own) {
  const unlisted = own.filter((file) => !file.isListed).length;
  const limit = figure(data.details.most_definitions);
  return (
    unlisted > 0 &&
    caveat(`The map lists at most ${limit} definitions, and leaves out those of ${counted(unlisted, "file")}.`)
  );
}

// `otherOf` says which folder, file or bucket stands for the part at a link's other end.
function linkSections(thing, otherOf) {
  const { outgoing, incoming } = referencesOf(thing);
  const users = (references) => linksBy(references, (reference) => otherOf(reference.from));
  return [
    linkSection(
      "Uses",
      linksBy(outgoing, (reference) => otherOf(reference.to)),
      withNames,
    ),
    linkSection("Used by", users(incoming.filter(isByImplementation)), withNames),
    linkSection(
      "Used by tests and other code",
      users(incoming.filter((own) => !isByImplementation(own))),
      withNames,
      3,
    ),
  ];
}

function noteSection(own) {
  return section("Notes", own, (note) => noteRow(note), 4);
}

function linkSummary(folder) {
  const { outgoing, incoming } = referencesOf(folder);
  const users = incoming.filter(isByImplementation);
  if (!outgoing.length && !users.length) return null;
  const among = (references, end) => counted(new Set(references.map((own) => own[end].file)).size, "file");
  const uses =
    outgoing.length > 0 && `${counted(weightOf(outgoing), "reference")} to ${among(outgoing, "to")} outside it`;
  const used =
    users.length > 0 && `${counted(weightOf(users), "reference")} from ${among(users, "from")} of the implementation`;
  return soft([uses, used].filter(Boolean).join(" · "));
}

function describeFolder(folder) {
  const inner = innermost(folder);
  const describer = describerOf(inner);
  const shares = [...grouped(folder.parts, (part) => part.bucket)].map(([bucket, parts]) => ({ bucket, parts }));
  const own = implementationFirst(shares.filter((share) => share.bucket));
  const depth = (note) => (note.target ? outward(note.folder).length + Boolean(note.file) : Infinity);
  const noted = notes.filter((note) => outward(note.folder).includes(folder)).sort((a, b) => depth(a) - depth(b));
  return [
    heading(
      labelOf(folder),
      folder === root && data.branch,
      counted(folder.files.length, "file"),
      counted(own.length, "bucket"),
      counted(tokensOf(folder), "token"),
    ),
    describer && element("p", { className: "summary" }, describer.summary, " ", element("small", {}, describer.name)),
    linkSummary(folder),
    limitsOf(folder.files),
    noteSection(noted),
    linkSections(folder, (part) => seenFrom(folder, part.file)),
    linkSection("Links inside", linksInside(folder), (link) => withBothEnds(link, folder)),
    linkSection(
      "Most used",
      centralDefinitions(folder),
      ({ other }) => [linkTo(other), detail(shortPath(placeOf(other)))],
      5,
    ),
    section("Buckets", own, (share) => row(linkTo(share.bucket), counted(tokensOf(share), "token")), 5),
    section(
      "Contents",
      contentsOf(inner),
      (thing) => row(linkTo(thing, pathFrom(folder, thing)), counted(tokensOf(thing), "token")),
      5,
    ),
  ];
}

// Neighbouring chunks are one range.
function rangesOf(part) {
  const starts = part.file.parts.flatMap((own) => own.spans.map(([first]) => first)).sort((a, b) => a - b);
  const places = new Map(starts.map((first, place) => [first, place]));
  const ranges = [];
  for (const [first, last] of part.spans) {
    const previous = ranges.at(-1);
    if (previous?.place === places.get(first) - 1) Object.assign(previous, { last, place: previous.place + 1 });
    else ranges.push({ first, last, place: places.get(first) });
  }
  return `lines ${someOf(
    ranges.map(({ first, last }) => (first < last ? `${first}–${last}` : `${first}`)),
    3,
  )}`;
}

function describeFile(file) {
  const isSkipped = file.is_parsed && file.role === "foreign";
  const parts = file.parts.filter((part) => part.bucket);
  return [
    heading(file.name, file.path, ROLES[file.role], counted(tokensOf(file), "token")),
    file.summary && element("p", { className: "summary" }, file.summary),
    isSkipped && caveat("What vendored or generated code uses is not looked for."),
    file.is_parsed ? limitsOf([file]) : soft("Its language has no parser, so it has no sure links."),
    unlistedIn([file]),
    noteSection(notes.filter((note) => note.file === file)),
    linkSections(file, (part) => part.file),
    section(file.definitions[0]?.kind === "section" ? "Headings" : "Definitions", file.definitions, definitionRow, 20),
    section("In buckets", parts, (part) => row(linkTo(part.bucket), rangesOf(part))),
  ];
}

function notedCode(note) {
  const shown = note.line + note.code.length - 1;
  const indent = note.code[0].match(/^\s*/)[0];
  const dedented = (line) => element("span", {}, line.startsWith(indent) ? line.slice(indent.length) : line);
  const lines = note.code.map((line, place) => [element("i", {}, `${note.line + place}`), dedented(line)]);
  return [
    element("pre", { className: "code" }, lines),
    shown < note.lastLine && soft(`It goes on to line ${note.lastLine}.`),
  ];
}

function describeDefinition(definition) {
  const own = notes.filter((note) => note.target === definition);
  const quoted = own.find((note) => note.code.length);
  const { bucket } = partAt(definition.file, definition.line);
  const users = (references) => linksBy(references, (reference) => reference.from.file);
  const withLine = (link) => [
    linkTo(link.other),
    detail(`first at line ${Math.min(...link.references.map((one) => one.line))}`),
  ];
  return [
    heading(definition.label, definition.kind, placeOf(definition)),
    noteSection(own),
    quoted ? notedCode(quoted) : definition.signature && element("pre", {}, definition.signature),
    definition.summary && element("p", { className: "summary" }, definition.summary),
    section("In", [definition.file, bucket], (thing) => row(linkTo(thing), thing.type)),
    limitsOf([]),
    linkSection("Used by", users(definition.incoming.filter(isByImplementation)), withLine),
    linkSection(
      "Used by tests and other code",
      users(definition.incoming.filter((one) => !isByImplementation(one))),
      withLine,
    ),
    definition.kind !== "section" &&
      soft("Only sure references from other files are counted. A query for its callers gives the possible ones too."),
  ];
}

function describeBucket(bucket) {
  const parts = largestFirst(bucket.parts, (part) => part.tokens);
  return [
    heading(bucket.label, `bucket ${bucket.id}`, ROLES[bucket.role], counted(tokensOf(bucket), "token")),
    limitsOf(parts.map((part) => part.file)),
    noteSection(notes.filter((note) => bucket.noteIds.has(note.id))),
    section("Files", parts, (part) =>
      row(linkTo(part.file), counted(part.tokens, "token"), part.file.parts.length > 1 && detail(rangesOf(part))),
    ),
    linkSections(bucket, (part) => part.bucket),
    bucket.prose && element("section", {}, element("h3", {}, "Prose"), element("pre", {}, bucket.prose)),
  ];
}

function describeSearch(query) {
  const matches = matchesOf(query);
  const byGroup = [...grouped(matches, (match) => match.group)];
  return [
    heading(counted(matches.length, "match", "matches"), "Among names, paths, summaries, bucket labels and notes"),
    !matches.length && soft("The map does not hold the code's text. “libucks query” searches that."),
    unlistedIn(fileList),
    byGroup.map(([group, own]) => section(GROUPS[group], own, (match) => matchRow(match.thing, query), group === SOURCE ? 12 : 4)),
  ];
}
