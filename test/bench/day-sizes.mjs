/** Measures all that could grow. Nothing is listed by name, so a new table, key or map is measured too. */
import { readdirSync, statSync } from 'node:fs';
import { Session } from 'node:inspector';
import { join } from 'node:path';
import { types } from 'node:util';
import { getHeapSpaceStatistics } from 'node:v8';
import { Redis } from 'ioredis';

/** The number of keys, and the number of items in those that hold several. */
const COUNT_IN_REDIS = `
  local lengths = { list = 'LLEN', set = 'SCARD', zset = 'ZCARD', hash = 'HLEN', stream = 'XLEN' }
  local keys, items = redis.call('KEYS', '*'), 0
  for _, key in ipairs(keys) do
    local length = lengths[redis.call('TYPE', key).ok]
    if length then items = items + redis.call(length, key) end
  end
  return { #keys, items }`;

export async function storedSizes(stack) {
  const host = join(stack.dataDir, 'host');
  return {
    'pending timers': stack.time.pendingTimers,
    ...(await tableSizes(stack)),
    ...(await redisSizes(stack)),
    "host's journal, bytes": statSync(join(stack.host.journalPath, 'journal.log')).size,
    "host's paper books, bytes": sum(filesIn(join(host, 'paper')).map((path) => statSync(path).size)),
    "host's files": filesIn(host).length,
  };
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

let countingRows;

/** Bytes too, since a list inside one row can grow while the rows stay the same. They are those of the values as text. */
async function tableSizes(stack) {
  countingRows ??= (
    await stack.sql(
      `SELECT table_name AS name, GROUP_CONCAT('COALESCE(LENGTH(\`', column_name, '\`), 0)' SEPARATOR '+') AS bytes
       FROM information_schema.columns WHERE table_schema = DATABASE() GROUP BY table_name`,
    )
  ).map(({ name, bytes }) => `SELECT '${name}' AS name, COUNT(*) AS count, SUM(${bytes}) AS bytes FROM ${name}`);
  const tables = await stack.sql(countingRows.join(' UNION ALL '));
  return Object.fromEntries(
    tables.flatMap(({ name, count, bytes }) => [
      [`${name}, rows`, Number(count)],
      [`${name}, bytes`, Number(bytes)],
    ]),
  );
}

async function redisSizes(stack) {
  const redis = new Redis(stack.env.REDIS_URL);
  const [keys, items] = await redis.eval(COUNT_IN_REDIS, 0).finally(() => redis.disconnect());
  return { 'Redis keys': keys, 'Redis items': items };
}

/** After collection. Compiled code is left out, since the compiler adds and drops it as it sees fit. */
export function heapKb() {
  globalThis.gc();
  globalThis.gc();
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => !/code|trusted/.test(space_name));
  return Math.round(sum(spaces.map(({ space_used_size }) => space_used_size)) / 1024);
}

/**
 * The entries of every map, set and array that an object of some class holds, as `Class.field, entries`. The heap's
 * size hides a small leak, and does not say where a large one is. An `LRUCache` cannot be made without a bound.
 */
export function collectionSizes() {
  const sizes = {};
  for (const object of liveObjects()) {
    const owner = Object.getPrototypeOf(object)?.constructor?.name;
    if (!owner || owner === 'Object' || sizeOf(object) !== undefined || ArrayBuffer.isView(object)) continue;
    for (const [field, { value }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
      const [name, size] = [`${owner}.${field}, entries`, sizeOf(value)];
      if (size) sizes[name] = (sizes[name] ?? 0) + size;
    }
  }
  return sizes;
}

function sizeOf(value) {
  if (Array.isArray(value)) return value.length;
  return types.isMap(value) || types.isSet(value) ? value.size : undefined;
}

/** Only the inspector can list them. On its own thread it answers at once. */
function liveObjects() {
  const session = new Session();
  session.connect();
  const ask = (method, params) => {
    let answer;
    session.post(`Runtime.${method}`, params, (error, result) => (answer = { error, result }));
    if (answer.error) throw answer.error;
    return answer.result;
  };
  const { result: prototype } = ask('evaluate', { expression: 'Object.prototype' });
  const { objects } = ask('queryObjects', { prototypeObjectId: prototype.objectId });
  ask('callFunctionOn', { objectId: objects.objectId, functionDeclaration: 'function () { globalThis.found = this }' });
  session.disconnect();
  const { found } = globalThis;
  delete globalThis.found;
  return found;
}
