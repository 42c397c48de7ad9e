// Runs the command, and makes the programs that are not in kernels.sir.

'use strict';

const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const SUNDA = path.resolve('tools/sunda');
const KERNELS = 'dump/tests/kernels.sir';

// It would end a script, a string, a comment or a path, and run as markup or in a shell.
const ODD_NAME = '../</script><!--<img src=x onerror="document.title=1">&amp; \\N%s{p#x} $(id) é';

const newFolder = () => fs.mkdtempSync(path.join(process.env.TEST_TMPDIR, 'dump-'));
const sunda = (...words) => spawnSync(SUNDA, words, {encoding: 'utf8'});

function succeed(...words) {
  const {status, stdout, stderr} = sunda(...words);
  if (status !== 0) throw new Error(`sunda ${words.join(' ')}: ${status}: ${stderr}`);
  return stdout;
}

function writeProgram(name, lines) {
  const file = path.join(newFolder(), name);
  fs.writeFileSync(file, lines.join('\n'));
  return file;
}

// Compiles a launch of one dimension, and gives the dump's directory.
function dump(file, name, target = 'ptx', directory = newFolder()) {
  succeed('compile', file, name, '--target', target, '--dims', '1', '--dump', directory);
  return directory;
}

function dumpOddNames() {
  const quoted = JSON.stringify(ODD_NAME);
  return dump(
      writeProgram(
          '<b>"odd".sir',
          [
            `static field ${quoted}: i32`,
            `func ${quoted}(i: i32) {`,
            `  StoreField ${quoted}, i ; </script><b>`,
            '  Return',
            '}',
          ]),
      ODD_NAME);
}

module.exports = {
  SUNDA,
  KERNELS,
  ODD_NAME,
  newFolder,
  sunda,
  succeed,
  writeProgram,
  dump,
  dumpOddNames
};
