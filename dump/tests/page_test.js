#!/usr/bin/env node
// index.html, opened from disk in Chromium and used with the mouse and the keyboard.

'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const {test} = require('node:test');
const {Browser} = require('./browser');
const {KERNELS, ODD_NAME, newFolder, sunda, writeProgram, dump, dumpOddNames} =
    require('./support');

let browser;

const open = (directory, hash) => browser.open(path.join(directory, 'index.html'), hash);
const showPhase = name => browser.click(`#phases td[title="${name}"]`);
const count = async selector => (await browser.texts(selector)).length;
const opsOf = async selector => (await browser.texts(`${selector} .op`)).sort();

async function search(text) {
  await browser.press('/');
  await browser.send('Input.insertText', {text});
}

// A long block of arithmetic whose edges cross many layers, and then many small blocks.
function largeProgram() {
  const lines = ['func large(a: i32[], i: i32) {', 'x0 = a[i]'];
  for (let k = 1; k <= 900; ++k)
    lines.push(`x${k} = Mul x${k - 1}, x${Math.max(0, k - 2 - k * k % 37)}`);
  lines.push('Goto b0(x900)');
  for (let k = 0; k < 110; ++k) {
    lines.push(
        `b${k}(s${k}):`, `c${k} = Lt s${k}, ${k}`, `If c${k}, t${k}, b${k + 1}(s${k})`, `t${k}:`,
        `v${k} = a[s${k}]`, `w${k} = Add v${k}, s${k}`, `a[i] = w${k}`, `Goto b${k + 1}(w${k})`);
  }
  return writeProgram(
      'large.sir', [...lines, 'b110(last):', 'root = PopCount last', 'a[i] = root', 'Return', '}']);
}

const cases = {
  async 'phases have times and counts, and show what they added and removed'() {
    await open(dump(KERNELS, 'norm'));
    await showPhase('unroll-loops');
    const [, time, nodes, added, removed] = await browser.texts('#phases .current td');
    assert.ok(Number(time) > 0);
    assert.equal(Number(nodes), await count('.node'));
    assert.equal(added, `+${await count('.node.added')}`);
    assert.deepEqual((await opsOf('.node.added')).filter(op => op === 'Load'), ['Load', 'Load']);

    await browser.click('#before');
    await browser.click('#states');
    assert.equal(removed, `−${await count('.node.removed')}`);
    assert.deepEqual(
        (await opsOf('.node.removed')).filter(op => /Phi|If|Load/.test(op)), ['If', 'Phi', 'Phi']);
    await browser.press('ArrowUp');
    assert.deepEqual(await browser.texts('#changes-title'), ['remove-proved-guards: 12 removed']);
    await showPhase('link-calls');
    assert.deepEqual(await browser.texts('#changes-title'), ['link-calls: no change']);
  },

  async 'control and data edges differ, and frame states wait to be asked for'() {
    await open(dump(KERNELS, 'follow'));
    const colours = await browser.run(
        () => ['.edge.control', '.edge.data'].map(
            selector => getComputedStyle(document.querySelector(selector)).stroke));
    assert.notEqual(colours[0], colours[1]);
    assert.deepEqual(
        [await count('.edge.back'), await count('.node.state'), await count('.edge.state')],
        [1, 0, 0]);
    await browser.click('#states');
    assert.ok(await count('.node.state') > 1 && await count('.edge.state') > 1);
  },

  async 'a click on a node lights its source, inputs, uses and final code'() {
    for (const [target, instruction] of [
             ['ptx', /mul\.rn\.f32/], ['hsail', /mul_\w*f32/], ['amd64', /vmul[ps]s/]]) {
      await open(dump(KERNELS, 'norm', target));
      await browser.click('#fit');
      await browser.click('.node:has(.op):not(.parameter)', 'Sqrt');
      assert.deepEqual(await browser.texts('#source .lit'), ['  length = Sqrt sum']);
      assert.deepEqual(
          [await opsOf('.node.input'), await opsOf('.node.use')], [['Phi'], ['Store']]);
      assert.match((await browser.texts('#code .lit')).join(), /sqrt/);

      // The inlined Mul stands for all three of its unrolled copies, until they exist.
      await browser.click('#source .row', 'product = Mul');
      await browser.click('.node.lit');
      assert.deepEqual(await browser.texts('#source .near'), ['  squared = Call square(x)']);
      const products = async () =>
          (await browser.texts('#code .lit')).filter(line => instruction.test(line)).length;
      const all = await products();
      await showPhase('expand');
      assert.ok(all > 0);
      assert.equal(3 * await products(), all, target);
    }
  },

  async 'a line of final code leads back to its node, and on to the LIR'() {
    await open(dump(KERNELS, 'norm'));
    await browser.click('#code .row', 'st.global');
    assert.deepEqual(await opsOf('.node.lit'), ['Store']);
    await showPhase('lower');
    assert.match((await browser.texts('.node.lit')).join(), /^Store f32\[/);
  },

  async 'dragging pans, and the wheel zooms about the pointer'() {
    await open(dump(KERNELS, 'follow'));
    const start = await browser.centreOf('.node rect');
    await browser.drag({x: 700, y: 400}, {x: 730, y: 480});
    const moved = await browser.centreOf('.node rect');
    assert.deepEqual([moved.x - start.x, moved.y - start.y].map(Math.round), [30, 80]);
    assert.equal(await count('.node.lit'), 0);

    await browser.send(
        'Input.dispatchMouseEvent', {type: 'mouseWheel', ...moved, deltaX: 0, deltaY: 300});
    await browser.run(
        () => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const zoomed = await browser.centreOf('.node rect');
    assert.ok(
        zoomed.width < 0.7 * moved.width && Math.hypot(zoomed.x - moved.x, zoomed.y - moved.y) < 2);
  },

  async 'a graph of 2,000 nodes is laid out without overlaps, and can be searched'() {
    const start = await browser.seconds();
    await open(dump(largeProgram(), 'large'));
    const seconds = await browser.seconds() - start;
    console.log(`${await count('.node')} nodes opened in ${seconds.toFixed(1)} s`);
    assert.ok(await count('.node') > 2000 && seconds < 10);
    const overlaps = await browser.run(() => {
      const boxes = [...document.querySelectorAll('.node rect')].map(rect => rect.getBBox());
      const within = (a, b, at, size) => a[at] < b[at] + b[size] && b[at] < a[at] + a[size];
      return boxes.filter(
          a => boxes.some(
              b => a !== b && within(a, b, 'y', 'height') && within(a, b, 'x', 'width')));
    });
    assert.equal(overlaps.length, 0);

    await search('popcount');
    assert.deepEqual(await browser.texts('#matches'), ['1 of 1 found']);
    await browser.press('Escape');
    await browser.press('Escape');
    assert.equal(await count('.node.lit'), 0);
    await browser.click('.node.found');  // It can be hit only if it was brought into sight.
    assert.deepEqual(await browser.texts('#source .lit'), ['root = PopCount last']);
    await search('Load');
    await browser.press('Enter');
    assert.deepEqual(await browser.texts('#matches'), ['2 of 111 found']);
  },

  async 'all compilations are on the page, refused ones too'() {
    const directory = dump(KERNELS, 'triangle', 'hsail');
    for (const name of ['native', 'refused']) {
      assert.equal(
          sunda('compile', KERNELS, name, '--target', 'ptx', '--dump', directory).status, 1);
    }
    await open(directory);
    assert.deepEqual(
        await browser.texts('option'),
        ['1. triangle (hsail)', '2. native (ptx, refused)', '3. refused (ptx, refused)']);
    assert.match((await browser.texts('#refusal'))[0], /every work item calls native/);
    assert.ok((await opsOf('.node')).includes('Deoptimize'));
    await open(directory, '#002-native');
    assert.deepEqual(await browser.texts('#notice'), ['The method has no graph.']);
    await open(directory, '#001-triangle/00-input');
    for (let row = await count('#phases tbody tr'); row > 1; --row)
      await browser.press('ArrowDown');
    assert.ok((await opsOf('.node')).includes('ret'));
  },

  async 'an empty dump says why'() {
    const directory = newFolder();
    sunda(
        'compile', KERNELS, 'norm', '--target', 'ptx', '--dump', directory, '--dump-filter',
        'other');
    await open(directory);
    assert.match((await browser.texts('#notice'))[0], /nothing matched the filter/);
  },

  async 'names stay text'() {
    await open(dumpOddNames(), '#/00-input');
    await browser.click('.node', 'StoreField');
    assert.deepEqual(
        await browser.texts('option, title'), [`${ODD_NAME} · Sunda`, `1. ${ODD_NAME} (ptx)`]);
    assert.match((await browser.texts('#source .lit'))[0], /; <\/script><b>$/);
    assert.match((await browser.texts('#selection'))[0], /onerror.*<b>"odd".sir:3/);
    assert.deepEqual([await count('img'), await count('b')], [0, 1]);
  },
};

test('the page', async context => {
  browser = await Browser.start();
  for (const [name, body] of Object.entries(cases)) {
    await context.test(name, async () => {
      await body();
      assert.deepEqual(browser.errors.splice(0), []);
    });
  }
  await browser.stop();
});
