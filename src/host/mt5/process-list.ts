/** Finding programs by the path of their exe, since a terminal that updates itself gets a new process id. */
import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { win32 } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import { childEnvironment } from './machine.js';

export interface RunningProgram {
  pid: number;
  exe: string;
}

const LIST_TIMEOUT_MS = 20_000;
/** Base64, because a console's code page would garble a path that is not ASCII. */
const WINDOWS_QUERY = [
  "$ErrorActionPreference = 'Stop'",
  '$all = @(Get-CimInstance Win32_Process | Select-Object ProcessId, ExecutablePath)',
  '[Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json -Compress -InputObject $all)))',
].join('; ');
const WindowsList = z.array(z.object({ ProcessId: z.int(), ExecutablePath: z.string().nullable() }));

const fewFilesAtOnce = pLimit(16);
/** PowerShell takes a second and 100 MB, and after a reboot every account asks at once. */
const fewShellsAtOnce = pLimit(2);

/** Throws if it cannot tell: an empty list would have a running terminal launched again. */
export async function listPrograms(platform: NodeJS.Platform): Promise<RunningProgram[]> {
  if (platform === 'win32') return parseWindowsList(await fewShellsAtOnce(askWindows));
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name)).map(Number);
  const found = await Promise.all(pids.map((pid) => fewFilesAtOnce(linuxProgram, pid)));
  return found.filter((program) => program !== undefined);
}

/** Cheap enough to poll. On Windows it goes by the id alone, so it is no ground for ending a process. */
export async function stillRuns(platform: NodeJS.Platform, { pid, exe }: RunningProgram): Promise<boolean> {
  if (platform !== 'win32') return (await linuxProgram(pid))?.exe === exe;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Windows hides the path of a process that belongs to another user or runs elevated. */
export function parseWindowsList(base64: string): RunningProgram[] {
  const rows = WindowsList.parse(JSON.parse(Buffer.from(base64, 'base64').toString('utf8')));
  return rows.flatMap(({ ProcessId: pid, ExecutablePath: exe }) => (exe ? [{ pid, exe }] : []));
}

/**
 * Wine shows the exe first, or second behind its loader. `/portable` tells the latter from a program that merely has
 * the file open, such as `sha256sum terminal64.exe`.
 */
export function exeInCommandLine(commandLine: string): string | undefined {
  const [first, second, ...rest] = commandLine.split('\0');
  const candidates = rest.includes('/portable') ? [first, second] : [first];
  return candidates.find((argument) => argument?.toLowerCase().endsWith('.exe'));
}

async function linuxProgram(pid: number): Promise<RunningProgram | undefined> {
  try {
    const exe = exeInCommandLine(await readFile(`/proc/${pid}/cmdline`, 'utf8'));
    return exe === undefined ? undefined : { pid, exe };
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

async function askWindows(): Promise<string> {
  const shell = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0/powershell.exe');
  const asking = promisify(execFile)(shell, ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_QUERY], {
    env: childEnvironment(process.env),
    timeout: LIST_TIMEOUT_MS,
    maxBuffer: 16 * 1024 * 1024,
    windowsHide: true,
  });
  // PowerShell can wait for the end of its input before it exits.
  asking.child.stdin?.end();
  return (await asking).stdout;
}
