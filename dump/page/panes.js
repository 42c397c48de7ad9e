// The panes around the graph. `page` is told what the user picks in them.

/* exported showPhases, showChanges, showSelection, TextPanes */
/* global byId, html, Marks */

const MAX_CHIPS = 40;

const microseconds = nanoseconds => (nanoseconds / 1000).toFixed(nanoseconds < 1e6 ? 1 : 0);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function showPhases(compilation, page) {
  const times = compilation.views.map(view => view.nanoseconds);
  const longest = Math.max(...times, 1);
  const change = (name, sign, {length}) =>
      html('td', {class: name}, length > 0 ? sign + length : '');
  const rows = compilation.views.map(view => {
    const isIdle =
        view.hasChanges && view.added.length + view.removed.length + view.changed.length === 0;
    const isFirst = view.previous && view.previous.form !== view.form;
    return html(
        'tr', {
          class: `${isIdle ? 'idle' : ''} ${isFirst ? 'first-of-form' : ''}`,
          click: () => page.showView(view)
        },
        html('td', {title: view.name}, view.name),
        html(
            'td', {class: 'time', style: `--share: ${view.nanoseconds / longest}`},
            view.nanoseconds === null ? '' : microseconds(view.nanoseconds)),
        html('td', {}, view.size),
        view.added.length > 0 ? change('added', '+', view.added) :
                                change('changed', '~', view.changed),
        change('removed', '−', view.removed));
  });
  byId('phases').tBodies[0].replaceChildren(...rows);

  const {target, dimensions, refusal} = compilation;
  const total = `${microseconds(times.reduce((sum, time) => sum + time, 0))} µs`;
  byId('summary').textContent =
      [target, dimensions > 0 ? `${dimensions}-D launch` : 'plain call', total].join(' · ');
  byId('refusal').textContent = refusal;
  byId('refusal').hidden = !refusal;
}

function showChanges(view, page) {
  const kinds = [['removed', '−'], ['added', '+'], ['changed', '~']];
  const counts = kinds.filter(([kind]) => view[kind].length > 0)
                     .map(([kind]) => `${view[kind].length} ${kind}`);
  byId('changes-title').textContent =
      view.hasChanges ? `${view.name}: ${counts.join(', ') || 'no change'}` : '';
  const rows = kinds.flatMap(
      ([kind, sign]) => view[kind].map(
          item => html(
              'div', {
                class: `row ${kind}`,
                title: item.text,
                click: () => page.showChange(item, kind === 'removed')
              },
              `${sign} ${item.text}`)));
  byId('changes').replaceChildren(html('div', {}, rows));
}

// A button such as "v12 Add".
function chip(item, attributes) {
  const [name] = item.text.match(/^\w+(?=(: [\w -]+)? = )/) || [''];
  return html('button', {title: item.text, ...attributes}, `${name} ${item.op}`.trim());
}

function chips(items, name, page) {
  const shown = items.slice(0, MAX_CHIPS);
  const buttons = shown.map(item => chip(item, {class: name, click: () => page.goTo(item)}));
  if (items.length > MAX_CHIPS) buttons.push(`and ${items.length - MAX_CHIPS} more`);
  return items.length > 0 ? buttons : ['none'];
}

function historyOf(item, compilation, page) {
  const link = view => {
    const click = event => {
      event.preventDefault();
      page.showView(view);
    };
    return html('a', {href: '#', click}, view.name);
  };
  const {first, end} = compilation.lifeOf(item);
  const parts = [first.previous ? 'made by ' : 'in the ', link(first)];
  const before = compilation.views.findLast(view => view.items.has(item.parent));
  if (before) {
    const parent = before.items.get(item.parent);
    const click = () => {
      page.showView(before);
      page.goTo(parent);
    };
    parts.push(' from ', chip(parent, {click}));
  }
  return end ? [...parts, ', removed by ', link(end)] : parts;
}

const HINT = 'Click a node, or a line of source or code. Drag to pan, scroll to zoom.';

// `lit` are the items that stand for the selection, and `code` its lines of final code.
function showSelection({item, line}, lit, code, page) {
  const {compilation} = page;
  const faint = text => html('span', {class: 'faint'}, text);
  const heading = (title, note) =>
      html('div', {class: 'whole'}, html('code', {class: 'title'}, title), ' ', faint(note));
  const field = (name, children) => [faint(name), html('div', {}, children)];
  const amount = `${counted(code.length, 'line')} of final code`;
  const parts = [];
  if (line) {
    parts.push(heading(compilation.describe(line), amount), field('Nodes', chips(lit, '', page)));
  } else if (item) {
    const describe = place => `${compilation.describe(place)} in ${place.method}`;
    const places = compilation.placesOf(item).map(describe).join(', inlined at ');
    parts.push(heading(item.text.trim(), [item.stamp, amount].filter(Boolean).join(' · ')));
    if (page.shown.form !== 'code') {
      parts.push(field('Inputs', chips(item.inputs, 'input', page)));
      parts.push(field('Uses', chips(item.uses, 'use', page)));
    }
    parts.push(field('Source', [places || 'none']));
    parts.push(field('History', historyOf(item, compilation, page)));
  } else {
    parts.push(heading('', HINT));
  }
  byId('selection').replaceChildren(...parts.flat());
}

// The source and the final code.
class TextPanes {
  constructor(compilation, page) {
    Object.assign(this, {compilation, marks: new Marks(), sourceRows: [], codeRows: new Map()});
    const source = compilation.files.flatMap(({name, isFound, lines}, file) => {
      const rows = lines.map(
          ([line, text], i) => html(
              'div', {
                'class': `row ${i > 0 && lines[i - 1][0] + 1 < line ? 'after-gap' : ''}`,
                'data-line': line,
                'click': () => page.selectLine({file, line}),
              },
              text));
      this.sourceRows.push(new Map(lines.map(([line], i) => [line, rows[i]])));
      const note = html('span', {class: 'faint'}, isFound ? '' : ' is not on the source path');
      return rows.length > 0 ? [html('section', {}, html('h3', {}, name, note), rows)] : [];
    });
    byId('source').replaceChildren(...source);

    for (const item of compilation.code ? compilation.code.items.values() : []) {
      this.codeRows.set(
          item, html('div', {class: `row ${item.sort}`, click: () => page.goTo(item)}, item.text));
    }
    byId('code').replaceChildren(html('div', {}, [...this.codeRows.values()]));
    const start = byId('code').querySelector('.row:not(.remark)');
    if (start) start.scrollIntoView({block: 'start'});
  }

  rowAt(place) {
    return this.sourceRows[place.file].get(place.line);
  }

  // Greys the lines of source that the view has nothing from.
  showCoverage(view) {
    const rows = new Set([...view.items.values()].flatMap(
        item => this.compilation.placesOf(item).map(place => this.rowAt(place))));
    for (const row of byId('source').querySelectorAll('.row'))
      row.classList.toggle('idle', !rows.has(row));
  }

  // `places` are one to light, and then its callers. `nearCode` is from the same line of source.
  light(places, code, nearCode) {
    this.marks.clear();
    places.forEach((place, i) => this.marks.add(this.rowAt(place), i === 0 ? 'lit' : 'near'));
    for (const item of nearCode) this.marks.add(this.codeRows.get(item), 'near');
    for (const item of code) this.marks.add(this.codeRows.get(item), 'lit');
    for (const pane of [byId('source'), byId('code')]) {
      const lit = pane.querySelectorAll('.lit');
      const rows = [...lit.length > 0 ? lit : pane.querySelectorAll('.near')];
      const {top, height} = pane.getBoundingClientRect();
      const offsets = rows.map(row => row.getBoundingClientRect().top - top);
      const isInSight = offsets.some(offset => offset >= 18 && offset < height - 18);
      if (rows.length > 0 && !isInSight) pane.scrollTop += offsets[0] - height / 3;
    }
  }
}
