// Reads binary graph format 7.0, as far as graphs without Java methods need it. It checks the sort
// of each pool entry, as the Ideal Graph Visualizer does.

'use strict';

const assert = require('node:assert/strict');

const POOL = {
  new: 0,
  string: 1,
  enum: 2,
  class: 3,
  null: 5,
  nodeClass: 6
};

class Reader {
  constructor(bytes) {
    Object.assign(this, {bytes, offset: 0, pool: new Map()});
  }

  int(size) {
    this.offset += size;
    return this.bytes.readIntBE(this.offset - size, size);
  }

  list(countSize, read) {
    const length = this.int(countSize);
    assert.ok(length >= 0);
    return Array.from({length}, read);
  }

  string() {
    const length = this.int(4);
    this.offset += length;
    return this.bytes.toString('utf8', this.offset - length, this.offset);
  }

  pooled(sort) {
    const tag = this.int(1);
    if (tag === POOL.null) return null;
    const id = this.int(2);
    if (tag === POOL.new) {
      assert.equal(this.int(1), POOL[sort]);
      this.pool.set(id, {sort, value: this.entry(sort)});
    } else {
      assert.equal(tag, POOL[sort]);
    }
    assert.equal(this.pool.get(id).sort, sort);
    return this.pool.get(id).value;
  }

  entry(sort) {
    const port = () => ({isList: this.int(1) === 1, name: this.pooled('string')});
    switch (sort) {
      case 'string': return this.string();
      case 'enum': return this.pooled('class').values[this.int(4)];
      case 'class':
        return {
          name: this.string(),
          values: this.int(1) === 1 && this.list(4, () => this.pooled('string'))
        };
      default:
        return {
          name: this.pooled('class').name,
          template: this.string(),
          inputs: this.list(2, () => ({...port(), type: this.pooled('enum')})),
          successors: this.list(2, port),
        };
    }
  }

  property() {
    assert.equal(this.int(1), 0, 'a pooled property');
    return this.pooled('string');
  }

  properties() {
    return Object.fromEntries(this.list(2, () => [this.pooled('string'), this.property()]));
  }

  node() {
    const node = {
      id: this.int(4),
      nodeClass: this.pooled('nodeClass'),
      hasPredecessor: this.int(1) === 1,
      ...this.properties()
    };
    for (const {isList, name} of [...node.nodeClass.inputs, ...node.nodeClass.successors]) {
      node[name] = isList ? this.list(2, () => this.int(4)) : [this.int(4)];
    }
    return node;
  }

  graph() {
    const ids = () => this.list(4, () => this.int(4));
    return {
      id: this.int(4),
      format: this.string(),
      title: this.list(4, () => this.property()),
      properties: this.properties(),
      nodes: this.list(4, () => this.node()),
      blocks: this.list(4, () => ({id: this.int(4), nodes: ids(), successors: ids()})),
    };
  }

  group() {
    assert.equal(this.int(1), 0, 'the start of a group');
    const group = {
      name: this.pooled('string'),
      shortName: this.pooled('string'),
      method: this.pooled('null'),
      bci: this.int(4),
      properties: this.properties(),
      graphs: []
    };
    for (let record; (record = this.int(1)) !== 2;) {
      assert.equal(record, 1, 'the start of a graph');
      group.graphs.push(this.graph());
    }
    return group;
  }
}

// Gives the file's groups.
function readBgv(bytes) {
  const reader = new Reader(bytes);
  assert.deepEqual(
      [reader.int(4), reader.int(1), reader.int(1)], [Buffer.from('BIGV').readInt32BE(), 7, 0]);
  const groups = [];
  while (reader.offset < bytes.length) groups.push(reader.group());
  return groups;
}

module.exports = {readBgv};
