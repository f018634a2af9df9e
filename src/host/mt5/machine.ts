/** How Windows programs are run on this machine, natively or through Wine, and how they spell its paths. */
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix, win32 } from 'node:path';

/** Wine's drive letters, as `z:`, and the folders that they stand for. */
type Drives = Readonly<Record<string, string>>;

/** What Windows, Wine and Python need to run. The host's own settings can hold secrets, so nothing else is passed. */
const PASSED_ON = new RegExp(
  `^(${[
    'PATH|PATHEXT|HOME|USER|LOGNAME|LANG|LC_\\w+|TZ|TMP|TEMP|TMPDIR|LD_LIBRARY_PATH',
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|WINE\\w*|PYTHONHOME|PYTHONPATH|PYENV_ROOT|PYENV_VERSION',
    'SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|OS|COMPUTERNAME|NUMBER_OF_PROCESSORS|PROCESSOR_\\w+|SESSIONNAME',
    'USERNAME|USERDOMAIN|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|ALLUSERSPROFILE|PUBLIC',
    'PROGRAMDATA|(COMMON)?PROGRAM(FILES|FILES\\(X86\\)|W6432)',
  ].join('|')})$`,
  'i',
);

export function childEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name)));
}

export class HostMachine {
  constructor(
    readonly platform: NodeJS.Platform,
    readonly wine: string | undefined,
    /** Asked each time: Wine makes its drives when it first runs. */
    private readonly drives: () => Drives = wineDrives,
  ) {}

  /** The program and arguments that run a Windows program. */
  command(program: string, args: string[]): [string, string[]] {
    return this.wine ? [this.wine, [program, ...args]] : [program, args];
  }

  /** One of our paths as a Windows program must be given it. */
  forProgram(path: string): string {
    if (!this.wine) return path;
    const holding = Object.entries(this.drives()).filter(([, root]) => holds(root, path));
    const [drive, root] = holding.sort(([, a], [, b]) => b.length - a.length)[0] ?? ['z:', '/'];
    return win32.join(`${drive.toUpperCase()}\\`, posix.relative(root, path));
  }

  /** Either path may be ours or a Windows program's. */
  isSame(a: string, b: string): boolean {
    return this.comparable(a) === this.comparable(b);
  }

  isInside(folder: string, path: string): boolean {
    return this.comparable(path).startsWith(`${this.comparable(folder)}/`);
  }

  private comparable(path: string): string {
    const windows = this.platform === 'win32';
    if (!windows && !this.wine) return posix.normalize(path).replace(/\/$/, '');
    const slashed = path.replaceAll('\\', '/').replace(/^\/[/?]\?\/(unix(?=\/))?/, '');
    const root = !windows && /^[a-z]:/i.test(slashed) ? this.drives()[slashed.slice(0, 2).toLowerCase()] : undefined;
    const whole = root === undefined ? slashed : root + slashed.slice(2);
    return posix.normalize(whole).replace(/\/$/, '').toLowerCase();
  }
}

function holds(root: string, path: string): boolean {
  return root === '/' || path === root || path.startsWith(`${root}/`);
}

function wineDrives(): Drives {
  const devices = join(process.env.WINEPREFIX ?? join(homedir(), '.wine'), 'dosdevices');
  const names = existsSync(devices) ? readdirSync(devices) : [];
  const letters = names.filter((name) => /^[a-z]:$/.test(name) && existsSync(join(devices, name)));
  return { 'z:': '/', ...Object.fromEntries(letters.map((name) => [name, realpathSync(join(devices, name))])) };
}
