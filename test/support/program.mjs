import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import { writePidFile } from '../../dist/cli/servers/pid-file.js';

const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');
const PATIENCE_MS = 90_000;
const MAX_OUTPUT_CHARS = 4_000_000;
/** Only these are inherited: a developer's own DATABASE_URL must never reach a test. */
const INHERITED = ['PATH', 'HOME', 'TMPDIR', 'NODE_OPTIONS', 'NODE_V8_COVERAGE'];

/** Cuts seldom, because each cut copies the string. */
const keepEnd = (text) => (text.length > MAX_OUTPUT_CHARS ? text.slice(-MAX_OUTPUT_CHARS / 2) : text);

/** A `fillgate` command as a real child process, which can be started again with the same settings. */
export class Program {
  /** Both streams of every run so far. */
  log = '';
  /** Of the latest run. */
  stdout = '';
  stderr = '';
  #child;
  #closed;

  /** `cwd` is a scratch folder. `isReady(program)` says when a start is complete. `input` is piped in. */
  constructor({ name, args, env, cwd, isReady, input, script = process.env.TEST_MAIN ?? MAIN }) {
    Object.assign(this, { name, args, env, cwd, isReady, input, script });
  }

  get pid() {
    return this.#child?.pid;
  }

  get running() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** Does nothing if it is running. `env` holds from now on. */
  async start(env = {}) {
    if (this.running) return;
    Object.assign(this.env, env);
    this.#spawn();
    const deadline = performance.now() + PATIENCE_MS;
    while (!(await this.isReady(this))) {
      if (!this.running) throw this.#failure(`ended while starting, with ${JSON.stringify(await this.exited())}`);
      if (performance.now() > deadline) throw this.#failure('did not become ready');
      await sleep(25);
    }
  }

  /** For a command that ends by itself. */
  run() {
    this.#spawn();
    return this.exited();
  }

  /** Resolves with `{ code, signal }` once all of its output is in. */
  async exited() {
    const [code, signal] = await pTimeout(this.#closed, {
      milliseconds: PATIENCE_MS,
      fallback: () => Promise.reject(this.#failure('did not end')),
    });
    return { code, signal };
  }

  kill() {
    this.#child.kill('SIGKILL');
    return this.exited();
  }

  stop() {
    this.#child.kill('SIGTERM');
    this.resume();
    return this.exited();
  }

  pause() {
    this.#child.kill('SIGSTOP');
  }

  resume() {
    this.#child.kill('SIGCONT');
  }

  /** In an orderly way, unless it has been killed first. */
  async restart(env) {
    await this.stop();
    await this.start(env);
  }

  tail(lines = 40) {
    return this.log.trimEnd().split('\n').slice(-lines).join('\n');
  }

  #spawn() {
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    this.#child = spawn(process.execPath, [this.script, ...this.args], {
      cwd: this.cwd,
      env: { ...inherited, ...this.env },
      stdio: [this.input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    this.#child.stdin?.end(this.input);
    this.#closed = once(this.#child, 'close');
    writePidFile(join(this.cwd, `${this.pid}.pid`), this.pid);
    for (const stream of ['stdout', 'stderr']) {
      this[stream] = '';
      this.#child[stream].setEncoding('utf8').on('data', (text) => {
        this[stream] = keepEnd(this[stream] + text);
        this.log = keepEnd(this.log + text);
      });
    }
  }

  #failure(what) {
    return new Error(`${this.name} ${what}. The end of its log:\n${this.tail()}`);
  }
}

/** The settings that move a process's clock. */
export function shiftedClock(shiftMs) {
  return { NODE_OPTIONS: `--import=${new URL('shifted-clock.mjs', import.meta.url).href}`, CLOCK_SHIFT_MS: shiftMs };
}
