// Makes elements. Text only ever goes in as text nodes, never as markup.

/* exported byId, html, svg, Marks */

const byId = id => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else {
      element.setAttribute(name, value);
    }
  }
  for (const child of children.flat()) element.append(child);
  return element;
}

// An attribute that is a function listens for the event of that name.
function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

// Classes that are put on some elements for a while, and then all taken off.
class Marks {
  constructor() {
    this.marked = [];
  }

  add(element, name) {
    if (!element) return;
    element.classList.add(name);
    this.marked.push([element, name]);
  }

  clear() {
    for (const [element, name] of this.marked.splice(0)) element.classList.remove(name);
  }
}
