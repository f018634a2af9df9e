import { join } from 'node:path';
import { pino } from 'pino';
import { Clock } from '../../../dist/clock/clock.js';
import { startGateway } from '../../../dist/gateway/server.js';
import { startHost } from '../../../dist/host/main/host.js';
import { ROLES } from '../../../dist/platform/config.js';
import { parseSettings } from '../../../dist/platform/settings/settings.js';
import { formatPairing } from '../../../dist/protocol/pairing.js';

/**
 * `fillgate serve` or `fillgate host` inside this process. It is used like a `Program`, but cannot be killed or paused.
 */
export class InProcessProgram {
  log = '';
  stdout = '';
  #time;
  #service;

  constructor({ name, args, env }, time) {
    Object.assign(this, { name, args, env });
    this.#time = time;
  }

  get running() {
    return this.#service !== undefined;
  }

  /** Does nothing if it is running. `env` holds from now on. */
  async start(env = {}) {
    if (this.running) return;
    const given = Object.entries(Object.assign(this.env, env)).map(([name, value]) => [name, value?.toString()]);
    const settings = parseSettings(Object.fromEntries(given));
    const options = {
      level: settings.LOG_LEVEL,
      base: null,
      timestamp: () => `,"time":"${Clock.now().toISOString()}"`,
    };
    const log = pino(options, { write: (line) => (this.log += line) });
    await this.#time.during(this.args[0] === 'host' ? this.#host(settings, log) : this.#serve(settings, log));
  }

  async stop() {
    const service = this.#service;
    this.#service = undefined;
    await this.#time.during(service?.close());
  }

  async restart(env) {
    await this.stop();
    await this.start(env);
  }

  tail(lines = 40) {
    return this.log.trimEnd().split('\n').slice(-lines).join('\n');
  }

  async #serve(settings, log) {
    const [, , role] = this.args;
    this.#service = await startGateway({ ...settings, roles: role ? [role] : ROLES }, log);
    await this.#service.listen();
  }

  async #host({ DATA_DIR, HOST_BIND, HOST_PORT, PAPER_SEED }, log) {
    const dataDir = join(DATA_DIR, 'host');
    this.#service = await startHost({ dataDir, bind: HOST_BIND, port: HOST_PORT, paperSeed: PAPER_SEED, log });
    this.stdout = JSON.stringify({ pairing: formatPairing(this.#service.pairing) });
  }
}
