// Adds up the references between parts into weighted links between folders, files or buckets.
for (const file of fileList) {
  for (const [line, count, number, targetLine, place] of file.references ?? []) {
    const target = fileList[number];
    const reference = {
      from: partAt(file, line),
      to: partAt(target, targetLine),
      line,
      count,
      definition: target.definitions[place],
    };
    reference.from.outgoing.push(reference);
    reference.to.incoming.push(reference);
    reference.definition?.incoming.push(reference);
  }
}

function weightOf(references) {
  return sum(references, (reference) => reference.count);
}

function isByImplementation(reference) {
  return isImplementation(reference.from.file);
}

// Those that cross its edge. What its tests use is not counted as a dependency of its implementation.
function referencesOf(thing) {
  if (!thing.crossing) {
    const inside = new Set(thing.parts);
    const implementation = thing.parts.filter((part) => isImplementation(part.file));
    const users = implementation.length ? implementation : thing.parts;
    thing.crossing = {
      outgoing: users.flatMap((part) => part.outgoing).filter((reference) => !inside.has(reference.to)),
      incoming: thing.parts.flatMap((part) => part.incoming).filter((reference) => !inside.has(reference.from)),
    };
  }
  return thing.crossing;
}

// One link for each thing at the other end, the heaviest first.
function linksBy(references, otherOf) {
  const links = [...grouped(references, otherOf)].map(([other, own]) => ({
    other,
    references: own,
    weight: weightOf(own),
  }));
  return largestFirst(
    links.filter((link) => link.other),
    (link) => link.weight,
  );
}

function mostUsed(references) {
  return linksBy(references, (reference) => reference.definition);
}

// What the rest of the implementation knows a thing by.
function centralDefinitions(thing) {
  const outer = referencesOf(thing).incoming.filter(isByImplementation);
  return mostUsed(outer.length ? outer : thing.parts.flatMap((part) => part.incoming).filter(isByImplementation));
}

// How a file looks from a folder: as the folder that holds it, one step off the path that the two share.
function seenFrom(folder, file) {
  const shared = new Set(outward(folder));
  const branch = outward(file.folder).findLast((own) => !shared.has(own));
  return branch ? innermost(branch) : file;
}

// A folder's own folders and files. A folder that holds most of the implementation gives way to its own.
function piecesOf(folder) {
  const whole = implementationSize(folder);
  const opened = (own) => (implementationSize(own) > whole * (own.folders.length ? 0.5 : 0.9) ? piecesOf(own) : [own]);
  return [...folder.folders.map(innermost).flatMap(opened), ...folder.own];
}

function linksInside(folder) {
  const pieces = piecesOf(folder);
  const pieceOf = new Map(pieces.flatMap((piece) => piece.parts.map((part) => [part, piece])));
  const links = pieces.flatMap((user) => {
    const references = referencesOf(user).outgoing.filter(isByImplementation);
    return linksBy(references, (reference) => pieceOf.get(reference.to)).map((link) => ({ ...link, user }));
  });
  return largestFirst(links, (link) => link.weight);
}
