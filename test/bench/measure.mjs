import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';

/** Only with a time-out does it drop an idle connection before the server does, and so never write to a closing one. */
const agent = new Agent({ keepAlive: true, timeout: 30_000 });

/** Leaner than fetch, whose own cost would hide that of the server. Resolves with the parsed body. */
function send(method, url, headers, body) {
  return new Promise((resolve, reject) => {
    const options = {
      method,
      agent,
      timeout: 30_000,
      headers: { 'content-type': 'application/json', ...headers },
    };
    const call = request(url, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
      response.on('end', () => resolve(JSON.parse(text)));
    });
    call.on('timeout', () => call.destroy(new Error(`${url} did not answer`)));
    call.on('error', reject).end(JSON.stringify(body));
  });
}

export const post = (url, headers, body) => send('POST', url, headers, body);

export async function get(url, headers) {
  const { error } = await send('GET', url, headers);
  if (error) throw new Error(`${url} answered ${error}.`);
}

export function percentile(samples, share) {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
}

/**
 * Times each of `calls`, one call at a time. They take turns in blocks, so that a busy spell of the machine hits
 * all alike, while the work that one leaves behind falls on its own next call.
 */
export async function latencies(calls, { blocks, blockSize }) {
  const samples = Object.fromEntries(Object.keys(calls).map((name) => [name, []]));
  for (let block = 0; block < blocks; block++) {
    for (const [name, call] of Object.entries(calls)) {
      for (let n = 0; n < blockSize; n++) {
        const startedMs = performance.now();
        await call(0);
        samples[name].push(performance.now() - startedMs);
      }
    }
  }
  const summary = (timesMs) => ({ medianMs: percentile(timesMs, 0.5), p99Ms: percentile(timesMs, 0.99) });
  return Object.fromEntries(Object.entries(samples).map(([name, timesMs]) => [name, summary(timesMs)]));
}

/** Calls a second for each of `calls`, from `clients` callers at once: the median of `rounds`, taken in turns. */
export async function rates(calls, { clients, rounds, roundMs }) {
  const samples = Object.fromEntries(Object.keys(calls).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, call] of Object.entries(calls)) {
      const startedMs = performance.now();
      let done = 0;
      const client = async (_, index) => {
        for (; performance.now() - startedMs < roundMs; done++) await call(index);
      };
      await Promise.all(Array.from({ length: clients }, client));
      samples[name].push((done * 1000) / (performance.now() - startedMs));
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, perSecond]) => [name, percentile(perSecond, 0.5)]));
}

const ps = (field, pid) => execFileSync('ps', ['-o', `${field}=`, '-p', String(pid)], { encoding: 'utf8' });

/** To a hundredth of a second. On Linux `ps` gives whole seconds, so the kernel's own counts are read. */
export function cpuS(pid) {
  if (process.platform === 'linux') {
    const afterName = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1);
    const [user, system] = afterName.split(' ').slice(11, 13).map(Number);
    return (user + system) / 100;
  }
  return ps('time', pid)
    .split(':')
    .reduce((total, part) => total * 60 + Number(part), 0);
}

export function childrenOf(pid) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  return rows.map((row) => row.trim().split(/\s+/).map(Number)).flatMap(([id, parent]) => (parent === pid ? id : []));
}

export function residentMb(pid) {
  return Number(ps('rss', pid)) / 1024;
}

export const round = (value, digits = 2) => Number(value.toFixed(digits));
export const atMost = (value, limit) => ({ measured: round(value), target: `at most ${limit}`, met: value <= limit });
export const atLeast = (value, limit) => ({ measured: round(value), target: `at least ${limit}`, met: value >= limit });
