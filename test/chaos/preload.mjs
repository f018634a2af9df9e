/**
 * Preloaded into the gateways and hosts of a run. It steps the process's own clock and fills its journal's disk, as the
 * file CHAOS_CONDITIONS says. That file is read at the start and at each SIGUSR2.
 */
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { keepReplacedBooks } from './replaced-books.mjs';

/** `disk` is `full`, where a file can still be overwritten in place, or `dead`, where it cannot. */
let conditions = {};
const readConditions = () => (conditions = JSON.parse(fs.readFileSync(process.env.CHAOS_CONDITIONS, 'utf8')));
readConditions();
process.on('SIGUSR2', readConditions);

const trueNow = Date.now;
Date.now = () => trueNow() + (conditions.stepMs ?? 0);
globalThis.Date = new Proxy(Date, {
  construct: (target, given, subclass) =>
    Reflect.construct(target, given.length > 0 ? given : [Date.now()], subclass === Date ? target : subclass),
});

if (process.argv[2] === 'host') {
  const folder = join(process.env.DATA_DIR, 'host');
  fillDiskOf(join(folder, 'journal'));
  keepReplacedBooks(join(folder, 'paper'));
  await keepBrokersOnTime();
}

/** Only the journal's: a real broker's books are not on the host's disk. */
function fillDiskOf(folder) {
  const { openSync, writeSync, writeFileSync, statfsSync } = fs;
  const isInside = (path) => String(path).startsWith(folder);
  const noSpace = () => Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  const descriptors = new Map();

  fs.openSync = (path, ...rest) => {
    const fd = openSync(path, ...rest);
    descriptors.set(fd, isInside(path));
    return fd;
  };
  fs.writeSync = (fd, ...rest) => {
    if (!conditions.disk || !descriptors.get(fd)) return writeSync(fd, ...rest);
    const [bytes, from, length, position] = rest;
    // As on a real disk, the last block still takes what fits, which leaves half a line.
    const { size, blksize } = fs.fstatSync(fd);
    const room = conditions.disk === 'full' ? Math.ceil(size / blksize) * blksize - position : 0;
    if (room <= 0) throw noSpace();
    return writeSync(fd, bytes, from, Math.min(length, room), position);
  };
  fs.writeFileSync = (path, ...rest) => {
    if (conditions.disk && isInside(path)) throw noSpace();
    return writeFileSync(path, ...rest);
  };
  fs.statfsSync = (path) => ({ ...statfsSync(path), ...(conditions.disk && isInside(path) && { bavail: 0 }) });
}

/** A broker's clock does not move with the host's, and the checker compares its times with the clients'. */
async function keepBrokersOnTime() {
  const { Broker } = await import(pathToFileURL(join(dirname(process.argv[1]), '../host/paper/broker.js')));
  const { peek } = Broker.prototype;
  Broker.prototype.peek = function () {
    this.environment.now = trueNow;
    return peek.call(this);
  };
}
