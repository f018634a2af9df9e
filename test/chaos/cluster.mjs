/** The processes of a chaos run, on servers of their own, since those are paused and killed too. */
import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { startMariaDb } from '../../dist/cli/servers/mariadb.js';
import { startRedis } from '../../dist/cli/servers/redis.js';
import { serverFiles } from '../../dist/cli/servers/server-files.js';
import { query } from '../support/database.mjs';
import { eventually } from '../support/eventually.mjs';
import { pairingIn } from '../support/host-output.mjs';
import { freePort } from '../support/ports.mjs';
import { Program } from '../support/program.mjs';
import { makeScratch } from '../support/scratch.mjs';
import { seedHost } from '../support/seed.mjs';
import { call } from './http.mjs';
import { startLink } from './link.mjs';
import { ProcessorTime } from './processor-time.mjs';

const PRELOAD = `--import=${new URL('preload.mjs', import.meta.url).href}`;
/** The preload reaches into a host's modules, so a host never runs from the suite's bundle. */
const UNBUNDLED = join(import.meta.dirname, '../../dist/cli/main.js');

export const PATIENCE = { timeoutMs: 120_000, intervalMs: 200 };

/**
 * Runs `work` on a new cluster, and leaves no process or file behind.
 * `makeScript(folder)` can return another `fillgate` to run in place of the one in dist.
 */
export async function withCluster({ env, apis = 2, hosts = 2, makeScript }, work) {
  const scratch = makeScratch();
  const cluster = new Cluster(scratch.path);
  try {
    await cluster.start({ env, apis, hosts, script: makeScript?.(scratch.path) });
    return await work(cluster);
  } catch (error) {
    throw new Error(`The run broke off. The end of each log:\n${cluster.logs(8)}`, { cause: error });
  } finally {
    await cluster.stop().finally(scratch.remove);
  }
}

/** MariaDB or Redis, with the controls of a `Program`. */
class Server {
  #server;

  constructor(name, launch, folder) {
    Object.assign(this, { name, launch, folder });
  }

  async start() {
    this.#server ??= await this.launch(this.folder, pino({ level: 'silent' }));
    this.url = this.#server.url;
  }

  pause() {
    this.#signal('SIGSTOP');
  }

  resume() {
    this.#signal('SIGCONT');
  }

  /** Its supervisor is stopped in the same tick, or that would start it again. */
  async kill() {
    const server = this.#server;
    if (!server) return;
    try {
      this.#signal('SIGKILL');
    } catch {
      // A full disk has ended it already.
    }
    this.#server = undefined;
    await server.stop();
  }

  /** Undefined between two starts. */
  get pid() {
    try {
      return JSON.parse(readFileSync(serverFiles(this.name, this.folder).pidFile, 'utf8')).pid;
    } catch {
      return undefined;
    }
  }

  #signal(signal) {
    process.kill(this.pid, signal);
  }
}

class Cluster {
  apis = [];
  workers = [];
  hosts = [];
  #links = [];
  #commands = [];
  #script;
  isStopped = false;

  constructor(folder) {
    this.folder = folder;
    this.mariadb = new Server('mariadb', startMariaDb, folder);
    this.redis = new Server('redis', startRedis, folder);
    this.processorTime = new ProcessorTime(() => [
      ...[...this.programs, ...this.#commands].filter(({ running }) => running),
      this.mariadb,
      this.redis,
      { name: 'clients', pid: process.pid },
    ]);
  }

  get programs() {
    return [...this.apis, ...this.workers, ...this.hosts];
  }

  async start({ env, apis, hosts, script }) {
    this.#script = script;
    await this.redis.start();
    await this.mariadb.start();
    this.env = {
      BIND: '127.0.0.1',
      DATA_DIR: join(this.folder, 'data'),
      SECRET_KEY: randomBytes(32).toString('hex'),
      DATABASE_URL: this.mariadb.url,
      REDIS_URL: this.redis.url,
      LOG_LEVEL: 'warn',
      ...env,
    };

    // Only the first worker reaches MariaDB through a link, so that it can be cut off while the others go on.
    const linked = new URL(this.mariadb.url);
    this.databaseLink = await this.#link({ path: linked.searchParams.get('socketPath') });
    Object.assign(linked, { host: this.databaseLink.address, search: '' });

    for (let n = 0; n < apis; n++) await this.newGateway('api');
    await this.newGateway('worker', { DATABASE_URL: linked.href });
    await this.newGateway('worker');
    for (let n = 0; n < hosts; n++) await this.#newHost();

    // All at once, on an empty database: every gateway tries to migrate it.
    await Promise.all(this.programs.map((program) => program.start()));
    const repeated = await this.sql('SELECT name FROM migrations GROUP BY name HAVING COUNT(*) > 1');
    if (repeated.length > 0) throw new Error(`Migrations ran twice: ${JSON.stringify(repeated)}`);

    for (const host of this.hosts) {
      const pairing = Object.assign(new URL(pairingIn(host.stdout)), { host: host.link.address });
      await seedHost(this, host.name, pairing.href);
    }
    // Nothing announces a seeded host. A gateway that has lost its subscription reads everything afresh.
    const redis = new Redis(this.redis.url);
    await redis.client('KILL', 'TYPE', 'pubsub').finally(() => redis.disconnect());
    for (const { url } of [...this.apis, ...this.workers]) await untilAnswers(`${url}/health/ready`);
  }

  /** Not yet started. */
  async newGateway(role, env) {
    const peers = role === 'api' ? this.apis : this.workers;
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const gateway = this.#program({
      name: `${role} ${peers.length + 1}`,
      args: ['serve', '--role', role],
      env: { ...this.env, PORT: port, ...env },
      isReady: async () => (await call(`${url}/health/live`)).status === 200,
    });
    peers.push(Object.assign(gateway, { url }));
    return gateway;
  }

  /** As a service manager would: a gateway that finds no database as it starts ends, and is started again. */
  revive(target) {
    return eventually(async () => {
      if (target.args?.includes('serve')) await this.sql('SELECT 1');
      if (!this.isStopped) await target.start();
    }, PATIENCE);
  }

  /** Runs a `fillgate` command with the gateways' settings. */
  async command(...args) {
    const command = new Program({ name: 'commands', args, env: this.env, cwd: this.folder, script: this.#script });
    this.#commands.push(command);
    const { code } = await command.run();
    if (code !== 0) throw new Error(`fillgate ${args[0]} ended with ${code}:\n${command.tail()}`);
  }

  sql(statement, values) {
    return query(this.mariadb.url, statement, values);
  }

  logs(lines) {
    return [...this.programs, ...this.#commands]
      .map((program) => `--- ${program.name}\n${program.tail(lines)}`)
      .join('\n');
  }

  async stop() {
    this.isStopped = true;
    this.processorTime.stop();
    const running = [...this.programs, ...this.#commands].filter((program) => program.running);
    await Promise.allSettled([...running, this.mariadb, this.redis].map((target) => target.kill()));
    await Promise.all(this.#links.map((link) => link.stop()));
  }

  async #newHost() {
    const name = `host-${this.hosts.length + 1}`;
    const [port, dataDir] = [await freePort(), join(this.folder, name)];
    const host = this.#program({
      name,
      args: ['host', '--json'],
      script: this.#script ?? UNBUNDLED,
      env: { HOST_BIND: '127.0.0.1', HOST_PORT: port, DATA_DIR: dataDir, LOG_LEVEL: this.env.LOG_LEVEL },
      isReady: ({ stdout }) => pairingIn(stdout),
    });
    const link = await this.#link({ host: '127.0.0.1', port });
    const [journalPath, booksPath] = ['journal', 'paper'].map((folder) => join(dataDir, 'host', folder));
    this.hosts.push(Object.assign(host, { link, journalPath, booksPath }));
  }

  /** Its `setConditions` takes what preload.mjs reads. */
  #program({ env, ...description }) {
    const path = join(this.folder, `${description.name}.conditions.json`);
    const NODE_OPTIONS = [process.env.NODE_OPTIONS, PRELOAD].filter(Boolean).join(' ');
    const program = new Program({
      script: this.#script,
      ...description,
      env: { ...env, NODE_OPTIONS, CHAOS_CONDITIONS: path },
      cwd: this.folder,
    });
    program.setConditions = (conditions) => {
      writeFileSync(`${path}.draft`, JSON.stringify(conditions));
      renameSync(`${path}.draft`, path);
      if (program.running) process.kill(program.pid, 'SIGUSR2');
    };
    program.setConditions({});
    return program;
  }

  async #link(target) {
    const link = await startLink(target);
    this.#links.push(link);
    return link;
  }
}

function untilAnswers(url) {
  return eventually(async () => {
    const { status, body } = await call(url);
    if (status !== 200) throw new Error(`${url} answered ${status}: ${JSON.stringify(body)}`);
  }, PATIENCE);
}
