#!/usr/bin/env node
// The files of a dump, and `sunda opt` on them.

'use strict';

const assert = require('node:assert/strict');
const {execFile, spawnSync} = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const {test} = require('node:test');
const {promisify} = require('node:util');
const {readBgv} = require('./bgv_reader');
const {SUNDA, KERNELS, ODD_NAME, newFolder, sunda, succeed, writeProgram, dump, dumpOddNames} =
    require('./support');

const read = file => fs.readFileSync(file, 'utf8');
const foldersOf = directory => fs.readdirSync(directory).filter(name => /^\d/.test(name));
const groupsOf = directory => readBgv(fs.readFileSync(path.join(directory, 'graphs.bgv')));

// Those of the first compilation.
function filesOf(directory, ending) {
  const folder = path.join(directory, foldersOf(directory)[0]);
  return fs.readdirSync(folder)
      .filter(name => name.endsWith(ending))
      .map(name => path.join(folder, name));
}

function graphviz(file) {
  const {status, stdout, stderr} =
      spawnSync('dot', ['-Tjson', file], {encoding: 'utf8', maxBuffer: 1 << 26});
  assert.deepEqual([status, stderr], [0, ''], file);
  return JSON.parse(stdout);
}

function assertRefused(words, message) {
  const {status, stderr} = sunda(...words);
  assert.equal(status, 2, stderr);
  assert.match(stderr, message);
}

test('a dump has the final code, and does not change it', () => {
  for (const [target, extension] of [['ptx', '.ptx'], ['hsail', '.hsail'], ['amd64', '.s']]) {
    for (const name of ['norm', 'follow', 'triangle']) {
      const code = succeed('compile', KERNELS, name, '--target', target, '--dims', '1');
      assert.equal(read(filesOf(dump(KERNELS, name, target), extension)[0]), code);
    }
  }
});

test('each phase, run alone on the file before, does what it did in the compilation', () => {
  // Reading a graph back may reorder its floating nodes and its blocks, and so join blocks.
  const statements = text => text.replace(/\b([vb])\d+/g, '$1')
                                 .split('\n')
                                 .filter(line => !/^(b:| +Goto b)$/.test(line))
                                 .sort();
  for (const [name, target] of [['norm', 'amd64'], ['triangle', 'ptx']]) {
    const files = filesOf(dump(KERNELS, name, target), '.sir');
    assert.ok(files.length > 10);
    for (let i = 1; i < files.length; ++i) {
      const phase = path.basename(files[i], '.sir').slice('00-'.length);
      assert.deepEqual(
          statements(succeed('opt', '--phases', phase, files[i - 1])), statements(read(files[i])),
          files[i]);
    }
  }
});

test(
    'opt runs several phases in the order given, with the settings of a file saved on Windows',
    () => {
      const [inlined] = filesOf(dump(KERNELS, 'norm', 'hsail'), '-inline.sir');
      const saved = writeProgram('saved.sir', [`\uFEFF${read(inlined).replaceAll('\n', '\r\n')}`]);
      const text = succeed('opt', '--phases', 'remove-proved-guards,unroll-loops', saved);
      assert.match(text, /^; --target hsail --dims 1\n/);
      assert.doesNotMatch(text, /Guard|Goto/);
      assert.equal(text.match(/Load/g).length, 3);
      assert.match(
          succeed('opt', KERNELS, 'norm', '--phases', 'eliminate-loads'),
          /compiled func norm[^]*Guard/);
    });

test('opt refuses what it cannot run', () => {
  const compiled = (...lines) =>
      writeProgram('x.sir', ['compiled func f(c: i32) {', ...lines, 'Return', '}']);
  assertRefused(['opt', '--phases', 'fold', KERNELS], /unknown phase 'fold'[^]*unroll-loops/);
  assertRefused(['opt', '--phases', 'inline', compiled()], /not for a compiled func/);
  assertRefused(
      ['opt', '--phases', 'expand', compiled('x = Eq c, 0', 'Check NullPointer, x')],
      /x.sir:3: .* Check/);
  assertRefused(['opt', '--phases', 'expand', '--dims', '2', compiled()], /2-D launch/);
  assertRefused(
      ['opt', '--phases', 'expand', writeProgram('x.sir', ['func f()'])],
      /no function with a body/);
  assertRefused(['opt', KERNELS], /--phases is required/);
  const [lowered] = filesOf(dump(KERNELS, 'triangle'), '-expand.sir');
  assertRefused(
      ['opt', '--phases', 'lower-objects', lowered], /lower-objects cannot run on a graph that/);
  assertRefused(
      ['opt', '--phases', 'expand,hoist-from-loops', KERNELS, 'follow'], /with no frame state/);
  assertRefused(['opt', '--phases', 'vectorize', lowered, '--target', 'ptx'], /runs only for/);
  const vectorize = (...lines) => {
    const text = ['compiled func f(a: i32[], rows: ref[], i: i32) {', ...lines, 'Return', '}'];
    const flags = ['--phases', 'vectorize', '--target', 'amd64', '--dims', '1'];
    return ['opt', ...flags, writeProgram('x.sir', text)];
  };
  assertRefused(
      vectorize('c = Lt i, 9', 'x = MaskedLoad i32, a, i, c', 'Store i32, a, i, x'), /for a GPU/);
  assertRefused(
      vectorize('row = Load ref, rows, i', 'Store i32, row, i, i'),
      /not been through lower-objects/);
});

test('Graphviz reads each .dot, and finds the nodes and edges that the .bgv has', () => {
  const directory = dump(KERNELS, 'follow');
  const [{graphs}] = groupsOf(directory);
  const files = filesOf(directory, '.dot');
  assert.deepEqual(
      graphs.map(graph => graph.title[0]), files.map(file => path.basename(file, '.dot').slice(3)));
  for (const index of [0, 1]) {
    const {objects, edges} = graphviz(files[index]);
    const {nodes} = graphs[index];
    assert.deepEqual(
        objects.filter(object => object.shape).map(node => `${node.name} ${node.label}`).sort(),
        nodes.map(node => `n${node.id} ${node.label}`).sort());
    assert.deepEqual(
        edges.map(edge => `${objects[edge.tail].name} ${objects[edge.head].name}`).sort(),
        nodes
            .flatMap(
                node =>
                    [...[...node.Value, ...node.State].map(id => `n${id} n${node.id}`),
                     ...node.next.map(id => `n${node.id} n${id}`)])
            .sort());
  }
  for (const index of [-2, -1])
    assert.equal(graphviz(files.at(index)).objects.length, graphs.at(index).blocks.length);
});

test('a node keeps its number from phase to phase, and the final code keeps its loop', () => {
  for (const target of ['ptx', 'hsail', 'amd64']) {
    const [{graphs}] = groupsOf(dump(KERNELS, 'follow', target));
    const ids = (graph, op) =>
        graph.nodes.filter(node => node.nodeClass.name === `sunda.${op}`).map(node => node.id);
    // For PTX the next phase unrolls the loop.
    const lastPhase = target === 'ptx' ? 'link-calls' : 'expand';
    const last = graphs.find(graph => graph.title[0] === lastPhase);
    for (const op of ['Phi', 'Load', 'Store']) assert.deepEqual(ids(last, op), ids(graphs[0], op));
    assert.equal(ids(last, 'Phi').length, 2);
    assert.deepEqual(
        last.nodes.filter(node => node.label.includes('Load')).map(node => node.source),
        [`${KERNELS}:33`]);
    assert.ok(
        graphs.at(-1).blocks.some(block => block.successors.some(id => id <= block.id)), target);
  }
});

test('processes share a directory', async () => {
  const directory = newFolder();
  const names = ['norm', 'follow', 'norm', 'follow', 'norm', 'triangle'];
  await Promise.all(names.map(
      name => promisify(execFile)(
          SUNDA,
          ['compile', KERNELS, name, '--target', 'ptx', '--dims', '1', '--dump', directory])));
  assert.deepEqual(foldersOf(directory).map(folder => parseInt(folder, 10)), [1, 2, 3, 4, 5, 6]);
  assert.deepEqual(groupsOf(directory).map(group => group.name).sort(), foldersOf(directory));
});

test('the filter matches a method or one that is inlined into it', () => {
  const isDumped = (filter, ...method) => {
    const directory = newFolder();
    succeed('compile', ...method, '--target', 'ptx', '--dump', directory, '--dump-filter', filter);
    return foldersOf(directory).length === 1;
  };
  for (const filter of ['norm', 'n*', 'follow, square'])
    assert.ok(isDumped(filter, KERNELS, 'norm'), filter);
  for (const filter of ['nor', 'orm', 'nor?', '[n]orm', 'follow'])
    assert.ok(!isDumped(filter, KERNELS, 'norm'), filter);
  assert.ok(isDumped('run', '-cp', 'dump/tests/blur.jar', 'demo.Blur.run'));
});

test('run dumps the variant that it compiles, with the source from its package folder', () => {
  const directory = newFolder();
  succeed(
      'run', '-cp', 'dump/tests/blur.jar', 'demo.Blur.run', '--device', 'cpu', '--range', '1',
      '--dump', directory, '--source-path', 'nowhere:dump/tests', '--', '[1, 3]', '[0]');
  assert.match(
      groupsOf(directory).map(group => group.properties.target).join(), /^amd64(-avx512)?$/);
  assert.match(read(path.join(directory, 'index.html')), /\[10," {4}out\[i\] = \(in\[i\]/);
});

test('java dumps the loops that it offloads', () => {
  const directory = newFolder();
  const output = succeed(
      'java', '--device', 'cpu', '--require', '--dump', directory, '--dump-filter', 'Blur.run',
      '-cp', 'dump/tests/blur.jar', 'demo.Blur');
  assert.equal(output, '2.0\n');
  const labels = groupsOf(directory)[0].graphs[1].nodes.map(node => `${node.source} ${node.label}`);
  assert.match(labels.join('\n'), /^Blur.java:10 .* Mul v\d+, 0.5/m);
});

test('no file outside the source path is shown', () => {
  const directory = newFolder();
  succeed(
      'compile', KERNELS, 'norm', '--target', 'ptx', '--dump', directory, '--source-path',
      'dump/tests/demo');
  assert.doesNotMatch(read(path.join(directory, 'index.html')), /length = Sqrt sum/);
  assert.match(read(path.join(dump(KERNELS, 'norm'), 'index.html')), /length = Sqrt sum/);
});

test('names stay text', () => {
  const directory = dumpOddNames();
  assert.match(foldersOf(directory).join(), /^001-[\w.-]+$/);
  assert.equal(groupsOf(directory)[0].properties.method, ODD_NAME);
  const drawn =
      graphviz(filesOf(directory, 'input.dot')[0])._ldraw_.find(operation => operation.text);
  assert.equal(drawn.text, `${ODD_NAME}: input`);
  assert.match(
      succeed('opt', '--phases', 'expand', filesOf(directory, 'inline.sir')[0]),
      /StoreField "..\/<\/script>/);
});

test('a directory that cannot take a dump is refused, and left alone', () => {
  const page = writeProgram('index.html', ['<p>Mine']);
  const compile = ['compile', KERNELS, 'norm', '--target', 'ptx'];
  assertRefused([...compile, '--dump', path.dirname(page)], /index.html: it was not made by/);
  assertRefused(
      [...compile, '--dump', path.join(page, 'below')], /cannot write the dump .*Not a directory/);
  assertRefused([...compile, '--dump', ''], /needs the name of a directory/);
  assertRefused([...compile, '--dump-filter', 'norm'], /--dump-filter requires --dump/);
  assert.deepEqual([fs.readdirSync(path.dirname(page)), read(page)], [['index.html'], '<p>Mine']);
});
