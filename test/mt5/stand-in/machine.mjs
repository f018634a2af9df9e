/** The terminals that are running, and how they come to be. */
import { existsSync } from 'node:fs';
import { eventually } from '../../support/eventually.mjs';
import { fail } from './errors.mjs';
import { Terminal } from './terminal.mjs';

export class Machine {
  /** By login. */
  accounts = new Map();
  /** The running ones, by the path of their executable. */
  terminals = new Map();
  /** The account that each executable was last asked to log in to. */
  owners = new Map();
  launches = [];
  /** Who, other than the host, has started an executable that is yet to come up. */
  #launchers = new Map();
  #stopped = false;

  constructor(system) {
    this.system = system;
  }

  /** A terminal's process has come up. */
  launched(told, socket) {
    const launch = { ...told, exe: this.system.ourPath(told.exe), cwd: this.system.ourPath(told.cwd) };
    const terminal = new Terminal(launch, this, socket);
    const { exe, settings, hasSavedLogins } = terminal;
    const owner = this.accounts.get(settings['Common.Login']) ?? this.owners.get(exe);
    this.owners.set(exe, owner);

    const earlier = this.terminals.get(exe);
    const refused = earlier !== undefined && this.system.stillRuns(earlier);
    const by = this.#launchers.get(exe) ?? 'host';
    this.#launchers.delete(exe);
    this.launches.push({ ...launch, by, refused, settings, hasSavedLogins, atMs: Date.now() });
    if (refused) return terminal.end();

    earlier?.end();
    this.terminals.set(exe, terminal);
    terminal.onEnd.add(() => this.terminals.delete(exe));
    socket.on('close', () => terminal.end());

    const { crashOnLaunch, updateOnLaunchMs } = owner?.behaviour ?? {};
    if (crashOnLaunch) return terminal.kill();
    if (updateOnLaunchMs === undefined) return terminal.start();
    owner.behave({ updateOnLaunchMs: undefined });
    this.update(terminal, updateOnLaunchMs);
  }

  /** Ends the terminal with 0. Returns a function that brings the new one up before `afterMs` is over. */
  update(terminal, afterMs) {
    terminal.end();
    const comeBack = () => {
      clearTimeout(timer);
      this.#spawn(terminal.exe, terminal.args, 'update');
    };
    const timer = Number.isFinite(afterMs) ? setTimeout(comeBack, afterMs).unref() : undefined;
    return comeBack;
  }

  /** What `initialize` does with a path: it starts the terminal if need be. */
  async reach(exe, portable, timeoutMs) {
    if (this.terminals.has(exe)) return this.terminals.get(exe);
    if (!existsSync(exe)) fail(-10003);
    const seen = this.launches.length;
    if (!this.system.isStarting(exe)) this.#spawn(exe, portable ? ['/portable'] : [], 'initialize');
    const cameUp = () =>
      this.#stopped || this.launches.slice(seen).some((launch) => launch.exe === exe) || fail(-10005);
    await eventually(cameUp, { timeoutMs: Math.min(timeoutMs, 10_000), intervalMs: 10 });
    return this.terminals.get(exe) ?? fail(-10005);
  }

  /** An installation that is none of the host's. */
  stranger() {
    return new Terminal({ exe: '/Program Files/MetaTrader 5/terminal64.exe', args: [] }, this);
  }

  stop() {
    this.#stopped = true;
    for (const terminal of this.terminals.values()) terminal.kill();
  }

  #spawn(exe, args, by) {
    if (this.#stopped) return;
    const child = this.system.spawn(exe, args);
    child.on('error', () => {}); // Its folder has been removed meanwhile, so nothing comes up.
    child.unref();
    this.#launchers.set(exe, by);
  }
}
