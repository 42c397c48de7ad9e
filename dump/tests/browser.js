// Drives headless Chromium through its DevTools protocol, over a pipe.

'use strict';

const {spawn} = require('node:child_process');
const {once} = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {pathToFileURL} = require('node:url');

const FLAGS = [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
  '--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe'
];

class Browser {
  static async start() {
    const browser = new Browser();
    const {targetId} = await browser.send('Target.createTarget', {url: 'about:blank'});
    browser.sessionId =
        (await browser.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Log', 'Performance'])
      await browser.send(`${domain}.enable`);
    await browser.send(
        'Emulation.setDeviceMetricsOverride',
        {width: 1500, height: 900, deviceScaleFactor: 1, mobile: false});
    return browser;
  }

  constructor() {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'chromium-'));
    const flags = [
      ...FLAGS, `--user-data-dir=${this.profile}`, ...process.getuid() === 0 ? ['--no-sandbox'] : []
    ];
    this.process =
        spawn('chromium', flags, {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
    this.errors = [];  // The page's exceptions, and what its security policy refused.
    this.replies = [];
    let pending = '';
    this.process.stdio[4].setEncoding('utf8').on('data', data => {
      const messages = (pending + data).split('\0');
      pending = messages.pop();
      for (const message of messages) this.receive(JSON.parse(message));
    });
  }

  receive(message) {
    if ('id' in message) this.replies[message.id](message);
    if (message.method === 'Page.loadEventFired' && this.onLoad) this.onLoad();
    if (['Runtime.exceptionThrown', 'Log.entryAdded'].includes(message.method))
      this.errors.push(message.params);
  }

  async send(method, params = {}) {
    const id = this.replies.length;
    const reply = new Promise(resolve => this.replies.push(resolve));
    this.process.stdio[3].write(
        `${JSON.stringify({id, method, params, sessionId: this.sessionId})}\0`);
    const {result, error} = await reply;
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async open(file, hash = '') {
    for (const url of ['about:blank', pathToFileURL(file).href + hash]) {
      const loaded = new Promise(resolve => Object.assign(this, {onLoad: resolve}));
      await this.send('Page.navigate', {url});
      await loaded;
    }
  }

  // Calls the function in the page.
  async run(action, ...values) {
    const expression = `(${action})(...${JSON.stringify(values)})`;
    const reply =
        await this.send('Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.exception.description);
    return reply.result.value;
  }

  texts(selector) {
    return this.run(
        all => [...document.querySelectorAll(all)].map(element => element.textContent), selector);
  }

  // Of the first element that matches and contains the text.
  centreOf(selector, text = '') {
    return this.run((all, part) => {
      const element =
          [...document.querySelectorAll(all)].find(each => each.textContent.includes(part));
      if (element instanceof HTMLElement) element.scrollIntoView({block: 'center'});
      const {x, y, width, height} = element.getBoundingClientRect();
      return {x: x + Math.min(width, 200) / 2, y: y + height / 2, width};
    }, selector, text);
  }

  // The processor time that the page has had. Unlike the clock, it does not count other programs.
  async seconds() {
    const {metrics} = await this.send('Performance.getMetrics');
    return metrics.find(metric => metric.name === 'ThreadTime').value;
  }

  async drag(from, to) {
    for (const [type, {x, y}] of [
             ['mousePressed', from], ['mouseMoved', to], ['mouseReleased', to]]) {
      await this.send('Input.dispatchMouseEvent', {type, x, y, button: 'left', clickCount: 1});
    }
  }

  async click(selector, text) {
    const point = await this.centreOf(selector, text);
    await this.drag(point, point);
  }

  async press(key) {
    await this.send('Input.dispatchKeyEvent', {type: 'keyDown', key});
  }

  async stop() {
    this.process.stdio[3].end();
    await once(this.process, 'exit');
    fs.rmSync(this.profile, {recursive: true, force: true, maxRetries: 5});
  }
}

module.exports = {Browser};
