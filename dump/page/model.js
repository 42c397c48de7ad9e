// A compilation, as dump/page.cc wrote it and dump/report.h describes it, and the questions that
// the page asks of one.

/* exported Compilation */

class View {
  // `previous` is the view before, whose blocks this one shares if it has none.
  constructor(json, previous) {
    Object.assign(this, json, {previous});
    if (json.blocks) {
      this.read(json.blocks);
    } else {
      Object.assign(this, {blocks: previous.blocks, items: previous.items});
    }
    this.hasChanges = this.form === 'graph' && previous !== undefined;
    const compared = this.hasChanges && json.blocks !== null;
    const only =
        (view, other) => [...view.items.values()].filter(item => !other.items.has(item.id));
    this.added = compared ? only(this, previous) : [];
    this.removed = compared ? only(previous, this) : [];
    this.changed = compared ? [...this.items.values()].filter(item => item.isChanged) : [];
  }

  read(blocks) {
    this.items = new Map();
    for (const block of blocks) {
      block.items = block.items.map(
          ([id, sort, op, text, stamp, inputs, parent, place, isChanged]) =>
              ({id, sort, op, text, stamp, inputs, parent, place, isChanged, uses: []}));
      for (const item of block.items) this.items.set(item.id, item);
    }
    for (const item of this.items.values()) {
      item.inputs = [...new Set(item.inputs)].map(id => this.items.get(id));
      for (const input of item.inputs) input.uses.push(item);
    }
  }

  get size() {
    return [...this.items.values()].filter(item => item.sort !== 'remark').length;
  }
}

class Compilation {
  constructor(summary, details) {
    Object.assign(this, summary, details, {views: []});
    for (const json of details.views) this.views.push(new View(json, this.views.at(-1)));
    this.code = this.views.find(view => view.form === 'code');
    this.parents = new Map();
    for (const view of this.views) {
      for (const item of view.items.values()) this.parents.set(item.id, item.parent);
    }
  }

  // An item's place, then those of the calls that it was inlined through.
  placesOf(item) {
    const places = [];
    for (let index = item.place; index !== null; index = places.at(-1).caller) {
      places.push(this.places[index]);
    }
    return places;
  }

  describe(place) {
    return this.files[place.file].name + (place.line > 0 ? `:${place.line}` : '');
  }

  // An id, and then those of the nodes that it was made from.
  lineage(id) {
    const ids = [];
    for (; id !== null; id = this.parents.get(id)) ids.push(id);
    return ids;
  }

  // The items of `view` that stand for `item`, of any view: itself, or else what it came from, or
  // else what was made of it.
  counterparts(item, view) {
    const itself = this.lineage(item.id).find(id => view.items.has(id));
    if (itself !== undefined) return [view.items.get(itself)];
    const node = this.isNode(item) ? item.id : item.parent;
    return [...view.items.values()].filter(other => this.lineage(other.id).includes(node));
  }

  isNode(item) {
    return this.views.some(view => view.form === 'graph' && view.items.has(item.id));
  }

  // The lines of final code that were made from an item of `view`, and from no later one of it.
  codeOf(item, view) {
    if (!this.code || view.form !== 'graph')
      return this.code ? this.counterparts(item, this.code) : [];
    return [...this.code.items.values()].filter(
        line => this.lineage(line.id).find(id => view.items.has(id)) === item.id);
  }

  // The items of `view` at a line of source, or inlined through it.
  itemsAt(file, line, view) {
    return [...view.items.values()].filter(
        item => this.placesOf(item).some(place => place.file === file && place.line === line));
  }

  // The first view that has the item, and the graph that first lacks it again, if there is one.
  lifeOf(item) {
    const first = this.views.findIndex(view => view.items.has(item.id));
    const end =
        this.views.slice(first).find(view => view.form === 'graph' && !view.items.has(item.id));
    return {first: this.views[first], end};
  }
}
