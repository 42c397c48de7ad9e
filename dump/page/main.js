// What is shown and selected, and the controls that change it.

/* global byId, html, Compilation, Drawing, Camera */
/* global showPhases, showChanges, showSelection, TextPanes */

const MAX_DRAWN_NODES = 20000;
const KEPT_DRAWINGS = 12;

function measureCharacter() {
  const context = document.createElement('canvas').getContext('2d');
  context.font = getComputedStyle(byId('graph')).font;
  return context.measureText('0').width;
}

// Dragging the handle sets the width of the pane on its side.
function makeSplitter(handle) {
  handle.addEventListener('pointerdown', event => handle.setPointerCapture(event.pointerId));
  handle.addEventListener('pointermove', ({pointerId, clientX}) => {
    if (!handle.hasPointerCapture(pointerId)) return;
    const width = handle.id === 'left' ? clientX : innerWidth - clientX;
    document.body.style.setProperty(
        `--${handle.id}`, `${Math.min(Math.max(width, 0), 0.6 * innerWidth)}px`);
  });
}

class Page {
  constructor() {
    this.entries =
        [
          ...document.querySelectorAll('script.summary')
        ].map(element => ({summary: JSON.parse(element.text), details: element.nextElementSibling}))
            .sort((a, b) => parseInt(a.summary.folder, 10) - parseInt(b.summary.folder, 10));
    this.styles = {graph: 'graph', lir: 'listing', code: 'listing'};  // By a view's form.
    this.showsStates = false;
    this.showsBefore = false;
    this.characterWidth = measureCharacter();
    this.camera = new Camera(byId('graph'), byId('camera'), target => {
      const node = target.closest('.node');
      this.select(node ? {item: this.shown.items.get(Number(node.dataset.id))} : {});
    });
  }

  start() {
    if (this.entries.length === 0) {
      this.notify('Nothing was compiled for a device, or nothing matched the filter.');
      return;
    }
    const picker = byId('compilations');
    for (const {summary: {folder, method, target, refusal}} of this.entries) {
      picker.append(html(
          'option', {},
          `${parseInt(folder, 10)}. ${method} (${target}${refusal ? ', refused' : ''})`));
    }
    this.listen();
    for (const handle of document.querySelectorAll('.splitter')) makeSplitter(handle);
    const [folder, stem] = location.hash.slice(1).split('/');
    const index = this.entries.findIndex(entry => entry.summary.folder === folder);
    picker.selectedIndex = index < 0 ? this.entries.length - 1 : index;
    this.showCompilation(stem);
  }

  listen() {
    const step = by => {
      const {views} = this.compilation;
      const view = views[views.indexOf(this.view) + by];
      if (view) this.showView(view);
    };
    const restyle = style => this.redraw({styles: {...this.styles, [this.view.form]: style}});
    const keys = {
      'ArrowUp': () => step(-1),
      'ArrowDown': () => step(1),
      'Escape': () => this.select({}),
      '/': () => byId('search').select(),
      'b': () => this.redraw({showsBefore: !this.showsBefore}),
      'f': () => this.drawing && this.camera.fit(this.drawing),
      'l': () => restyle(this.styles[this.view.form] === 'graph' ? 'listing' : 'graph'),
      's': () => this.redraw({showsStates: !this.showsStates}),
    };
    const clicks = {
      'as-graph': () => restyle('graph'),
      'as-listing': () => restyle('listing'),
      'before': () => this.redraw({showsBefore: true}),
      'after': () => this.redraw({showsBefore: false}),
      'states': keys.s,
      'fit': keys.f,
    };
    for (const [id, action] of Object.entries(clicks))
      byId(id).addEventListener('click', () => this.view && action());
    document.addEventListener('keydown', event => {
      const isPlain = !(
          event.ctrlKey || event.metaKey || event.altKey || event.target.matches('input, select'));
      if (!isPlain || !this.view || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    });
    byId('compilations').addEventListener('change', () => this.showCompilation());
    byId('search').addEventListener('input', () => this.view && this.search(0));
    byId('search').addEventListener('keydown', event => {
      if (event.key === 'Enter' && this.view)
        this.search(this.matchIndex + (event.shiftKey ? -1 : 1));
      if (event.key !== 'Escape') return;
      event.preventDefault();  // Which would clear the search.
      event.target.blur();
    });
  }

  notify(text) {
    byId('notice').textContent = text;
    byId('notice').hidden = !text;
  }

  // Opens at the view with that file stem, or else at the first phase.
  showCompilation(stem) {
    const {summary, details} = this.entries[byId('compilations').selectedIndex];
    const compilation = new Compilation(summary, JSON.parse(details.text));
    Object.assign(
        this, {compilation, drawings: [], drawing: null, view: null, selection: {}, lit: []});
    this.texts = new TextPanes(compilation, this);
    document.title = `${summary.method} · Sunda`;
    showPhases(compilation, this);
    const {views} = compilation;
    const view = views.find(other => other.stem === stem) || views[1] || views[0];
    if (view) {
      this.showView(view);
      return;
    }
    for (const id of ['camera', 'files', 'changes-title', 'changes', 'selection'])
      byId(id).replaceChildren();
    this.notify('The method has no graph.');
  }

  showView(view) {
    const {folder, views} = this.compilation;
    [...byId('phases').tBodies[0].rows].forEach(
        (row, i) => row.classList.toggle('current', views[i] === view));
    byId('files').replaceChildren(...[view.extension, 'dot'].map(
        extension => html('a', {href: `${folder}/${view.stem}.${extension}`}, `.${extension}`)));
    history.replaceState(null, '', `#${folder}/${view.stem}`);
    showChanges(view, this);
    this.redraw({view});
  }

  // Views that share their blocks share a drawing.
  drawingOf(view) {
    const options = {
      style: this.styles[view.form],
      showsStates: this.showsStates,
      characterWidth: this.characterWidth
    };
    const key = JSON.stringify(options);
    const entry = this.drawings.find(other => other.blocks === view.blocks && other.key === key) ||
        {blocks: view.blocks, key, drawing: new Drawing(view, options)};
    this.drawings =
        [entry, ...this.drawings.filter(other => other !== entry)].slice(0, KEPT_DRAWINGS);
    return entry.drawing;
  }

  // Changes the page's settings, and keeps what is selected where it was on the screen.
  redraw(settings) {
    const litBox = () =>
        this.drawing && this.drawing.boxes.get(this.lit.find(item => this.drawing.boxes.has(item)));
    const anchor = litBox() && this.camera.pointOf(litBox());
    const old = this.drawing;
    Object.assign(this, settings);
    const isBefore = this.showsBefore && this.view.hasChanges;
    this.shown = isBefore ? this.view.previous : this.view;
    const isTooLarge = this.shown.items.size > MAX_DRAWN_NODES;
    this.notify(
        isTooLarge ? `More than ${MAX_DRAWN_NODES} nodes are not drawn. The files have them all.` :
                     '');
    this.drawing = isTooLarge ? null : this.drawingOf(this.shown);
    if (this.drawing !== old || !old)
      byId('camera').replaceChildren(this.drawing ? this.drawing.element : '');
    this.showSettings(isBefore);
    this.texts.showCoverage(this.shown);
    this.select(this.selection);

    if (!this.drawing || this.drawing === old) return;
    if (anchor && litBox()) {
      this.camera.put(litBox(), anchor);
    } else if (
        !old || !this.camera.isWhereUserPutIt || old.style !== this.drawing.style ||
        !this.camera.sees(this.drawing)) {
      const {boxes} = this.drawing;
      const ofInterest =
          [this.lit, this.view.removed, this.view.added, this.view.changed, [...boxes.keys()]];
      this.camera.open(this.drawing, boxes.get(ofInterest.flat().find(item => boxes.has(item))));
    }
  }

  showSettings(isBefore) {
    const style = this.styles[this.view.form];
    const pressed = {
      'as-graph': style === 'graph',
      'as-listing': style === 'listing',
      'before': isBefore,
      'after': !isBefore,
      'states': this.showsStates
    };
    for (const [id, isPressed] of Object.entries(pressed))
      byId(id).setAttribute('aria-pressed', isPressed);
    byId('before').disabled = byId('after').disabled = !this.view.hasChanges;
    byId('states').disabled = this.view.form !== 'graph';
  }

  // A selection is an `item` of any view, a `line` of source, or neither. It outlasts a change of
  // view, where whatever stands for it is lit.
  select(selection) {
    const {compilation, shown} = this;
    const {item, line} = selection;
    const at = (place, view) =>
        place && view ? compilation.itemsAt(place.file, place.line, view) : [];
    this.selection = selection;
    this.lit = item ? compilation.counterparts(item, shown) : at(line, shown);
    const focus = item && this.lit.length === 1 ? this.lit[0] : item;
    const places = focus ? compilation.placesOf(focus) : [line].filter(Boolean);
    const code = focus ? compilation.codeOf(focus, shown) : at(line, compilation.code);
    this.texts.light(places, code, focus ? at(places[0], compilation.code) : []);
    showSelection({item: focus, line}, this.lit, code, this);
    this.markDrawing(focus);
  }

  markDrawing(focus) {
    const {drawing, view} = this;
    const query = byId('search').value.trim().toLowerCase();
    this.matches = !query ? [] :
                            [...this.shown.items.values()].filter(
                                item => (this.showsStates || item.sort !== 'state') &&
                                    item.text.toLowerCase().includes(query));
    // A search for v12 means the node itself before its uses.
    const defines = item => item.text.startsWith(`${query}:`) || item.text.startsWith(`${query} =`);
    this.matches.sort((a, b) => defines(b) - defines(a));
    this.matchIndex = this.matches.indexOf(focus);
    const position = this.matchIndex < 0 ? '' : `${this.matchIndex + 1} of `;
    byId('matches').textContent = query ? `${position}${this.matches.length} found` : '';
    if (!drawing) return;
    drawing.clearMarks();
    for (const kind of ['added', 'changed', 'removed']) drawing.mark(view[kind], kind);
    drawing.mark(this.matches, 'found');
    drawing.mark(this.lit, 'lit');
    if (focus) drawing.markNeighbours(focus);
  }

  search(index) {
    this.select({});
    if (this.matches.length > 0) this.goTo(this.matches.at(index % this.matches.length));
  }

  revealLit() {
    const box = this.drawing && this.lit.map(item => this.drawing.boxes.get(item)).find(Boolean);
    if (box) this.camera.reveal(box);
  }

  goTo(item) {
    if (item.sort === 'state' && !this.showsStates) this.redraw({showsStates: true});
    this.select({item});
    this.revealLit();
  }

  selectLine(line) {
    this.select({line});
    this.revealLit();
  }

  showChange(item, showsBefore) {
    this.redraw({showsBefore});
    this.goTo(item);
  }
}

// The compilations come after this script.
document.addEventListener('DOMContentLoaded', () => new Page().start());
