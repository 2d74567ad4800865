// Finds definitions, files, folders, buckets and notes by their words, and ranks them.
const GROUPS = ["Source", "Notes", "Tests", "Docs and other files", "Buckets"];
const [SOURCE, NOTES, TESTS, OTHERS, BUCKETS] = GROUPS.keys();
let entries = null;
let lastSearch = { query: "", matches: [] };

// `gift_wrap`, `giftWrap` and `gift-wrap` are one word.
function folded(text) {
  return text.toLowerCase().replace(/(?<=[^\s_-])[_-](?=[^\s_-])/g, "");
}

function wordsOf(query) {
  return folded(query).split(/\s+/).filter(Boolean);
}

function groupOf(own) {
  if (own.some(isImplementation)) return SOURCE;
  return own.some((file) => file.role === "test") ? TESTS : OTHERS;
}

// A thing matches by its `name` or its `text`. The words of its `context` only narrow a search.
function searchEntries() {
  const entry = (thing, group, name, text, context = "") => ({
    thing,
    group,
    name: folded(name),
    text: folded(text),
    context,
  });
  const ofFile = (file) => {
    const [group, path] = [groupOf([file]), folded(file.path)];
    const definitions = file.definitions.map((own) =>
      entry(own, group, own.name, own.summary, `${path} ${folded(own.label)}`),
    );
    return [entry(file, group, file.name, file.summary, path), ...definitions];
  };
  return [
    ...fileList.flatMap(ofFile),
    ...root.folders
      .flatMap(descendants)
      .map((own) => entry(own, groupOf(own.files), own.name, "", `${folded(own.path)}/`)),
    ...[...buckets.values()].map((own) => entry(own, BUCKETS, "", `${own.label} ${own.id}`)),
    ...notes.map((own) => entry(own, NOTES, "", `${own.text} ${own.symbol}`, folded(own.path))),
  ];
}

function descendants(folder) {
  return [folder, ...folder.folders.flatMap(descendants)];
}

// Lower is better, and null is no match.
function rankOf({ name, text, context }, words) {
  if (!words.every((word) => name.includes(word) || text.includes(word) || context.includes(word))) return null;
  // Of `Session.send` or `auth/views.py`, the end is the name.
  const ends = words.map((word) => word.split(/[./]/).findLast(Boolean) ?? word);
  const [whole, stem] = [words.join(""), name.replace(/(?<=.)\.[^.]*$/, "")];
  if (name === whole || stem === whole || (name && whole.endsWith(`/${name}`))) return 0;
  if (ends.includes(name) || ends.includes(stem)) return words.length === 1 ? 0 : 2;
  if (words.every((word) => name.includes(word))) return name.startsWith(words[0]) ? 1 : 2;
  if (ends.some((end) => name.includes(end))) return 3;
  return words.some((word) => text.includes(word)) ? 4 : null;
}

// The implementation first, then the closest names, then what is used most.
function matchesOf(query) {
  if (query !== lastSearch.query) {
    entries ??= searchEntries();
    const words = wordsOf(query);
    const matches = [];
    for (const entry of words.length ? entries : []) {
      const rank = rankOf(entry, words);
      if (rank !== null) matches.push({ ...entry, rank, uses: weightOf(entry.thing.incoming ?? []) });
    }
    matches.sort((a, b) => a.group - b.group || a.rank - b.rank || b.uses - a.uses || a.name.length - b.name.length);
    lastSearch = { query, matches };
  }
  return lastSearch.matches;
}

// The text, with the words of a query marked however it spells them.
function marked(text, query) {
  const escaped = (letter) => letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  const patterns = wordsOf(query).map((word) => [...word].map(escaped).join("[_-]?"));
  if (!patterns.length) return text;
  return text
    .split(new RegExp(`(${patterns.join("|")})`, "i"))
    .map((piece, place) => (place % 2 ? element("mark", {}, piece) : piece));
}
