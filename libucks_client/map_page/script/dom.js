// Builds elements. Everything from the repo reaches the page as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
// These would reorder or hide the text around them.
const INVISIBLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function visible(text) {
  return text.replace(INVISIBLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// Children may be nested in lists, and empty ones are left out.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity).filter(Boolean)) {
    node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

function soft(...children) {
  return element("p", { className: "soft" }, children);
}

function figure(number) {
  return number.toLocaleString("en");
}

function counted(number, noun, plural = `${noun}s`) {
  return `${figure(number)} ${number === 1 ? noun : plural}`;
}

function sum(items, measure) {
  return items.reduce((total, item) => total + measure(item), 0);
}

function largestFirst(items, measure) {
  return [...items].sort((a, b) => measure(b) - measure(a));
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// A titled list. One that is cut says so, and has a button for more.
function section(title, items, rowOf, first = 8) {
  if (!items.length) return null;
  const [list, more] = [element("ul", {}), element("button", { className: "more" })];
  const extend = (count) => {
    const rows = items.slice(list.children.length, count).map((item) => element("li", {}, rowOf(item)));
    list.append(...rows);
    more.textContent = `Showing ${figure(list.children.length)} of ${figure(items.length)}. Show more`;
    more.hidden = list.children.length === items.length;
    return rows;
  };
  more.onclick = () =>
    extend(list.children.length + 100)[0]
      .querySelector("a")
      ?.focus();
  extend(items.length <= first + 2 ? items.length : first);
  return element("section", {}, element("h3", {}, title, " ", element("span", {}, figure(items.length))), list, more);
}
