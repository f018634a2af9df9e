import { posix, win32 } from 'node:path';
import { describe, expect, it } from 'vitest';
import { childEnvironment, HostMachine } from './machine.js';
import { exeInCommandLine, parseWindowsList } from './process-list.js';
import { belongsInCopy } from './template.js';

describe('on Windows', () => {
  const machine = new HostMachine('win32', undefined);
  const folder = win32.join('C:\\Users\\Zoë Trader', '.fillgate', 'host', 'mt5', 'acc_1');
  const exe = win32.join(folder, 'terminal', 'terminal64.exe');

  it('runs a program as it is', () => {
    expect(machine.command(machine.forProgram(exe), ['/portable'])).toEqual([exe, ['/portable']]);
  });

  it.each([folder.toUpperCase(), `${folder}\\`, folder.replaceAll('\\', '/'), win32.toNamespacedPath(folder)])(
    'knows its folder as %s',
    (spelling) => {
      expect([machine.isSame(spelling, folder), machine.isInside(spelling, exe)]).toEqual([true, true]);
    },
  );

  it.each([exe.replace('acc_1', 'acc_12'), exe.replace('C:', 'D:'), `${folder}\\..\\acc_2\\terminal64.exe`])(
    'does not take %s for its own',
    (other) => expect(machine.isInside(folder, other)).toBe(false),
  );

  it("reads PowerShell's process list, and takes no failure for an empty one", () => {
    const rows = [
      { ProcessId: 4, ExecutablePath: null },
      { ProcessId: 812, ExecutablePath: exe },
    ];
    const printed = `${Buffer.from(JSON.stringify(rows)).toString('base64')}\r\n`;
    expect(parseWindowsList(printed)).toEqual([{ pid: 812, exe }]);
    for (const failure of ['', 'Get-CimInstance : Access denied']) expect(() => parseWindowsList(failure)).toThrow();
  });
});

describe('under Wine', () => {
  const machine = new HostMachine('linux', 'wine', () => ({ 'z:': '/', 'c:': '/data/wine/drive_c' }));

  it.each([
    ['/data/host/mt5/acc 1/login.ini', 'Z:\\data\\host\\mt5\\acc 1\\login.ini'],
    ['/data/wine/drive_c/mt5', 'C:\\mt5'],
    ['/data/wine/drive_cd/mt5', 'Z:\\data\\wine\\drive_cd\\mt5'],
  ])('spells %s as %s, and knows it again', (ours, theirs) => {
    expect([machine.forProgram(ours), machine.isSame(theirs, ours)]).toEqual([theirs, true]);
  });

  it('tells the drives apart, and knows a path outside them', () => {
    expect(machine.isSame('C:\\data\\host', '/data/host')).toBe(false);
    expect(machine.isSame('\\\\?\\unix\\data\\host', '/data/host')).toBe(true);
  });

  it('runs a Python that is given by its Unix path', () => {
    const python = '/data/wine/drive_c/Python312/python.exe';
    expect(machine.command(python, ['-B'])).toEqual(['wine', [python, '-B']]);
  });

  it.each([
    [['Z:\\a b\\terminal64.exe', '/portable'], 'Z:\\a b\\terminal64.exe'],
    [['/usr/lib/wine/wine64', 'Z:\\a\\TERMINAL64.EXE', '/portable'], 'Z:\\a\\TERMINAL64.EXE'],
    [['sha256sum', '/a/terminal64.exe'], undefined],
    [[], undefined],
  ])('finds in the command line %j the exe %s', (words, exe) => {
    expect(exeInCommandLine(`${words.join('\0')}\0`)).toBe(exe);
  });
});

it("gives children what Wine and Windows need, and none of the host's settings", () => {
  const wine = { WINEPREFIX: '/data/wine', WINEDLLOVERRIDES: 'mscoree=', DISPLAY: ':99', XAUTHORITY: '/data/x' };
  const windows = { Path: 'C:\\Windows', SystemRoot: 'C:\\Windows', 'ProgramFiles(x86)': 'C:\\x86' };
  const secrets = { SECRET_KEY: 'k', DATABASE_URL: 'mysql://u:p@db/x', MY_PATH_TOKEN: 't' };
  expect(childEnvironment({ ...wine, ...windows, ...secrets })).toEqual({ ...wine, ...windows });
});

it.each([
  ['win32', win32],
  ['posix', posix],
])('copies a template without its logins, logs, history and charts (%s)', (_, { join }) => {
  const kept = ['', 'terminal64.exe', join('Config', 'servers.dat'), join('MQL5', 'Include')];
  const left = [join('config', 'Accounts.dat'), 'logs', join('MQL5', 'Logs'), 'Bases', join('MQL5', 'Profiles')];
  expect([...kept, ...left].filter(belongsInCopy)).toEqual(kept);
});
