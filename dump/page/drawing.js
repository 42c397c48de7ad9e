// A view, laid out and turned into SVG.

/* exported Drawing */
/* global svg, Marks, layOutView, labelOf */

// A data edge with no route is drawn only if it is this short, or one of its ends is selected.
const MAX_FAR_EDGE = 420;

const at = point => `${point.x.toFixed(1)} ${point.y.toFixed(1)}`;
const middleOf = (a, b) => ({x: (a.x + b.x) / 2, y: (a.y + b.y) / 2});
const topOf = box => ({x: box.x + box.width / 2, y: box.y});
const bottomOf = box => ({x: box.x + box.width / 2, y: box.y + box.height});

function along(points) {
  const bends = points.slice(1, -1).map(
      (point, i) => `Q${at(point)} ${
          at(i + 3 === points.length ? points.at(-1) : middleOf(point, points[i + 2]))}`);
  return `M${at(points[0])}${bends.join('') || `L${at(points[1])}`}`;
}

// Out of one box and into the other by their right sides.
function aside(from, to) {
  const [a, b] = [from, to].map(box => ({x: box.x + box.width, y: box.y + box.height / 2}));
  if (from === to) [a.y, b.y] = [a.y + from.height / 3, b.y - from.height / 3];
  const x = Math.max(a.x, b.x) + Math.min(24 + Math.abs(a.y - b.y) / 5, 120);
  return `M${at(a)}C${at({x, y: a.y})} ${at({x, y: b.y})} ${at(b)}`;
}

function between(from, to) {
  const [a, b] = [bottomOf(from), topOf(to)];
  if (b.y <= a.y) return aside(from, to);
  const y = (a.y + b.y) / 2;
  return `M${at(a)}C${at({x: a.x, y})} ${at({x: b.x, y})} ${at(b)}`;
}

const edgeElement = (classes, path) => svg('path', {class: `edge ${classes}`, d: path});
const dataKind = (from, to) => from.sort === 'state' || to.sort === 'state' ? 'state' : 'data';

function blockElement({block, x, y, width, height}, number) {
  const notes =
      [block.loopDepth > 0 && `loop ${block.loopDepth}`, block.isCold && 'cold'].filter(Boolean);
  return svg(
      'g', {class: `block ${block.loopDepth > 0 ? 'loop' : ''} ${block.isCold ? 'cold' : ''}`},
      svg('rect', {x, y, width, height, rx: 7}),
      svg('text', {x: x + 8, y: y + 13}, [`b${number}`, ...notes].join(' · ')));
}

function jumpElements({from, to, isBack, label, points}) {
  const [source, target] = isBack ? [to, from] : [from, to];
  const route = points && (isBack ? [...points].reverse() : points);
  const path = edgeElement(
      `control ${isBack ? 'back' : ''}`, route ? along(route) : between(source, target));
  if (!label || (isBack && !route)) return [path];
  // The label goes on the side that the edge heads for, which is away from its neighbour.
  const [start, next] = route || [bottomOf(source), topOf(target)];
  const place = {x: start.x + (next.x < start.x ? -15 : 8), y: start.y + (isBack ? -4 : 15)};
  return [path, svg('text', {class: 'way', ...place}, label)];
}

function nodeElement({item, x, y, width, height}, style) {
  const label = labelOf(item, style);
  const op = label.indexOf(item.op);
  const parts = op < 0 ? [label] : [
    svg('tspan', {class: 'result'}, label.slice(0, op)), svg('tspan', {class: 'op'}, item.op),
    label.slice(op + item.op.length)
  ];
  const isRound = style === 'graph' && ['value', 'parameter', 'phi'].includes(item.sort);
  return svg(
      'g', {'class': `node ${item.sort}`, 'data-id': item.id},
      svg('rect', {x, y, width, height, rx: isRound ? height / 2 : 2}),
      svg('text', {x: x + 7, y: y + height / 2 + 4}, parts));
}

class Drawing {
  // `options` are the style, `graph` or `listing`, showsStates and the font's characterWidth.
  constructor(view, options) {
    const {frames, jumps, boxes, width, height} = layOutView(view, options);
    Object.assign(this, {boxes, width, height, style: options.style, marks: new Marks()});
    // By user, and then by input.
    this.routes = new Map([...boxes.keys()].map(item => [item, new Map()]));
    const edges = [];
    for (const {from, to, kind, points} of frames.flatMap(frame => frame.edges)) {
      const path = points ? along(points) : between(from, to);
      if (kind === 'control') edges.push(edgeElement(kind, path));
      if (kind === 'data' && points) this.routes.get(to.item).set(from.item, path);
    }
    for (const [item, box] of this.style === 'graph' ? boxes : []) {
      for (const input of item.inputs.filter(other => boxes.has(other))) {
        const isRouted = this.routes.get(item).has(input);
        const from = boxes.get(input);
        if (!isRouted && Math.hypot(from.x - box.x, from.y - box.y) > MAX_FAR_EDGE) continue;
        edges.push(
            edgeElement(dataKind(input, item) + (isRouted ? '' : ' far'), this.path(input, item)));
      }
    }
    this.nodes = new Map([...boxes].map(([item, box]) => [item, nodeElement(box, this.style)]));
    this.litEdges = svg('g', {});
    this.element =
        svg('g', {class: this.style}, frames.map(blockElement), jumps.flatMap(jumpElements), edges,
            this.litEdges, [...this.nodes.values()]);
  }

  path(input, user) {
    const [from, to] = [this.boxes.get(input), this.boxes.get(user)];
    return this.routes.get(user).get(input) || (this.style === 'graph' ? between : aside)(from, to);
  }

  clearMarks() {
    this.marks.clear();
    this.litEdges.replaceChildren();
  }

  mark(items, name) {
    for (const item of items) this.marks.add(this.nodes.get(item), name);
  }

  markNeighbours(item) {
    if (!this.boxes.has(item)) return;
    for (const [name, others] of [['input', item.inputs], ['use', item.uses]]) {
      this.mark(others, name);
      for (const other of others.filter(neighbour => this.boxes.has(neighbour))) {
        this.litEdges.append(
            edgeElement(name, name === 'input' ? this.path(other, item) : this.path(item, other)));
      }
    }
  }
}
