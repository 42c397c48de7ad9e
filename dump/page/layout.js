// Places a view's nodes and blocks, with dagre.
//
// Layered layout takes far more than linear time, mostly over long edges, so it is only ever given
// small graphs. The nodes of each block are laid out by themselves, and then the blocks. At either
// level a long list, which is in an order in which it can run, is cut into runs that are stacked.
// An edge that gets no route, such as one from run to run, is drawn as a plain curve.

/* exported layOutView, labelOf */
/* global dagre */

const RUN_LENGTH = 32;
const CROSSINGS_PER_RUN = 48;
const MAX_LABEL = {
  graph: 34,
  listing: 72
};
const NODE_HEIGHT = {
  graph: 22,
  listing: 17
};
const NODE_SPACING = {
  nodesep: 12,
  edgesep: 8,
  ranksep: 20
};
const BLOCK_SPACING = {
  nodesep: 36,
  edgesep: 20,
  ranksep: 36
};
const BLOCK_PADDING = 10;
const BLOCK_TITLE = 20;

const isFixed = item => ['memory', 'guard', 'control'].includes(item.sort);

// A box leaves out the type, which keeps the graph narrow.
function labelOf(item, style) {
  const text = style === 'graph' ? item.text.replace(/^(\w+): [\w -]+ = /, '$1 = ') : item.text;
  const characters = [...text.trim().slice(0, 2 * MAX_LABEL[style] + 2)];
  if (characters.length <= MAX_LABEL[style]) return characters.join('');
  return `${characters.slice(0, MAX_LABEL[style] - 1).join('')}…`;
}

// Dagre's work grows with the number of layers that edges cross, so the longest edges go without
// a route once a budget is spent. Each box keeps its shortest way out, which holds it near its use.
function affordable(edges, boxCount) {
  const depths = new Array(boxCount).fill(0);
  for (const {from, to} of [...edges].sort((a, b) => a.to - b.to)) {
    depths[to] = Math.max(depths[to], depths[from] + 1);
  }
  const crossings = ({from, to}) => depths[to] - depths[from] - 1;
  const held = new Set();
  let budget = CROSSINGS_PER_RUN;
  return [...edges].sort((a, b) => crossings(a) - crossings(b)).filter(edge => {
    if (!held.has(edge.from)) return held.add(edge.from);
    budget -= crossings(edge);
    return budget >= 0 || crossings(edge) === 0;
  });
}

// `sizes` are of the boxes, which `edges` name by index. Gives their centres, and edges' routes.
function layOutRun(sizes, edges, spacing) {
  const graph = new dagre.graphlib.Graph({multigraph: true}).setGraph({...spacing});
  const centres = sizes.map(([width, height]) => ({width, height}));
  const routes = edges.map(({weight}) => ({weight}));
  centres.forEach((centre, index) => graph.setNode(String(index), centre));
  for (const {from, to, index} of affordable(edges, sizes.length)) {
    graph.setEdge(String(from), String(to), routes[index], String(index));
  }
  dagre.layout(graph);
  for (const {from, to, index} of edges) {
    if (routes[index].points) attach(routes[index].points, centres[from], centres[to]);
  }
  // Edges may reach past the boxes, which are all that dagre measures.
  const xs = [
    ...centres.flatMap(box => [box.x - box.width / 2, box.x + box.width / 2]),
    ...routes.flatMap(route => route.points || []).map(point => point.x)
  ];
  const left = Math.min(...xs);
  return {centres, routes, left, width: Math.max(...xs) - left, height: graph.graph().height};
}

// Dagre aims an edge at the centres, so it often ends on a side. Edges read better if they all
// leave by the bottom and enter by the top.
function attach(points, from, to) {
  const onEdge = (box, y, toward) => {
    const reach = Math.max(box.width / 2 - 14, 0);
    return {x: box.x + reach * Math.tanh((toward.x - box.x) / box.width), y};
  };
  points[0] = onEdge(from, from.y + from.height / 2, points[1]);
  points[points.length - 1] = onEdge(to, to.y - to.height / 2, points.at(-2));
}

// Most blocks keep their shape from phase to phase, and many have the shape of another.
const knownRuns = new Map();

// Gives each box an x and y, its top left corner, and `points` to each edge that gets a route. An
// edge goes `from` one box `to` a later one.
function arrange(boxes, edges, spacing) {
  const runs = [];
  const slots = new Map();
  for (const box of boxes) {
    if (slots.size % RUN_LENGTH === 0) runs.push({boxes: [], edges: []});
    slots.set(box, {run: runs.at(-1), index: runs.at(-1).boxes.push(box) - 1});
  }
  for (const edge of edges) {
    const {run} = slots.get(edge.from);
    if (edge.from !== edge.to && run === slots.get(edge.to).run) run.edges.push(edge);
  }
  for (const run of runs) {
    const problem = [
      run.boxes.map(({width, height}) => [width, height]),
      run.edges.map(
          ({from, to, weight}, index) =>
              ({from: slots.get(from).index, to: slots.get(to).index, weight, index})),
      spacing,
    ];
    const key = JSON.stringify(problem);
    if (!knownRuns.has(key)) knownRuns.set(key, layOutRun(...problem));
    Object.assign(run, knownRuns.get(key));
  }

  const width = Math.max(...runs.map(run => run.width));
  let top = 0;
  for (const run of runs) {
    const moved = ({x, y}) => ({x: x - run.left + (width - run.width) / 2, y: y + top});
    run.routes.forEach(
        ({points}, i) => Object.assign(run.edges[i], {points: points && points.map(moved)}));
    run.centres.forEach(
        (box, i) => Object.assign(
            run.boxes[i], moved({x: box.x - box.width / 2, y: box.y - box.height / 2})));
    top += run.height + spacing.ranksep;
  }
  return {width, height: top - spacing.ranksep};
}

function stack(boxes) {
  const width = boxes.reduce((widest, box) => Math.max(widest, box.width), 0);
  boxes.forEach((box, row) => Object.assign(box, {x: 0, y: row * box.height, width}));
  return {width, height: boxes.length * NODE_HEIGHT.listing};
}

// The edges among the boxes of one block. Those of the kind `order` only keep the terminator last.
function edgesWithin(boxes) {
  const earlier = new Map();
  const edges = [];
  const unused = new Set();
  let lastFixed;
  for (const box of boxes) {
    for (const input of box.item.inputs) {
      const from = earlier.get(input);
      if (!from || box.item.sort === 'phi') continue;
      edges.push({from, to: box, kind: 'data', weight: 1});
      unused.delete(from);
    }
    if (isFixed(box.item)) {
      if (lastFixed) edges.push({from: lastFixed, to: box, kind: 'control', weight: 3});
      lastFixed = box;
    } else {
      unused.add(box);
    }
    earlier.set(box.item, box);
  }
  for (const from of unused) edges.push({from, to: lastFixed, kind: 'order', weight: 1});
  return edges;
}

// Its nodes and edges are placed as if the block stood at the origin.
function layOutBlock(block, {style, showsStates, characterWidth}) {
  const boxes =
      block.items.filter(item => showsStates || item.sort !== 'state')
          .map(item => ({
                 item,
                 width: Math.ceil(labelOf(item, style).length * characterWidth / 16) * 16 + 12,
                 height: NODE_HEIGHT[style],
               }));
  const edges = style === 'graph' ? edgesWithin(boxes) : [];
  const inner = style === 'graph' ? arrange(boxes, edges, NODE_SPACING) : stack(boxes);
  return {
    block,
    boxes,
    edges: edges.filter(edge => edge.kind !== 'order'),
    width: Math.max(inner.width, 70) + 2 * BLOCK_PADDING,
    height: inner.height + BLOCK_TITLE + BLOCK_PADDING,
  };
}

// Gives `frames`, one for each block, the `jumps` between them, and the `boxes` of the items.
function layOutView(view, options) {
  const frames = view.blocks.map(block => layOutBlock(block, options));
  const jumps = frames.flatMap((source, index) => source.block.successors.map((successor, way) => {
    const target = frames[successor];
    const isBack = successor <= index;
    const label = source.block.successors.length === 2 ? 'TF'[way] : '';
    const weight = isBack || target.block.isCold ? 1 : 3;
    return {from: isBack ? target : source, to: isBack ? source : target, isBack, label, weight};
  }));
  const size = arrange(frames, jumps, BLOCK_SPACING);

  const boxes = new Map();
  for (const frame of frames) {
    for (const point of [...frame.boxes, ...frame.edges.flatMap(edge => edge.points || [])]) {
      point.x += frame.x + BLOCK_PADDING;
      point.y += frame.y + BLOCK_TITLE;
    }
    for (const box of frame.boxes) boxes.set(box.item, box);
  }
  return {frames, jumps, boxes, ...size};
}
