/** The stand-in's terminal, its Python and PowerShell as Windows programs, each made from a Windows Python. */
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInProcessList } from '../mt5/stand-in/linux.mjs';
import { fromWindows, toWindows } from './wine.mjs';

/** What test/mt5/stand-in/linux.mjs is for Linux. `programs` is the folder of Windows' Python. */
export function windowsSystem(wine, programs) {
  return {
    ourPath: fromWindows,
    theirPath: toWindows,

    isStarting: (exe) => isInProcessList(toWindows(exe)),
    stillRuns: (terminal) => terminal.running,
    spawn: (exe, args) => wine.run(toWindows(exe), args, { cwd: dirname(exe) }).child,
    // Its process id is Windows', which means nothing here.
    kill: ({ socket }) => socket.write('!'),

    installProgram(exe, source) {
      copyPython(programs, exe);
      writeFileSync(join(dirname(exe), 'sitecustomize.py'), source);
    },

    installPython(folder) {
      const python = join(folder, 'python.exe');
      copyPython(programs, python);
      return { python, packages: folder };
    },
  };
}

/** An embedded Python, which finds its modules by the `._pth` file beside it. */
function copyPython(programs, exe) {
  const folder = dirname(exe);
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(programs, 'python.exe'), exe);
  for (const name of readdirSync(programs).filter((each) => /^(python\d+|vcruntime140|zlib)\.dll$/.test(each))) {
    copyFileSync(join(programs, name), join(folder, name));
  }
  const path = [...['Lib', 'DLLs'].map((name) => toWindows(join(programs, name))), '.', 'import site'];
  writeFileSync(exe.replace(/\.exe$/, '._pth'), path.join('\n'));
}

/** Wine has no PowerShell. pip's launcher, with a script appended, makes a program that takes any arguments. */
export function installPowerShell(wine, programs) {
  const [python] = readdirSync(join(programs, 'lib')).filter((name) => name.startsWith('python'));
  const launcher = readFileSync(join(programs, 'lib', python, 'site-packages/pip/_vendor/distlib/t64.exe'));
  const archive = join(wine.prefix, 'powershell.pyz');
  const interpreter = `"${toWindows(join(programs, 'python.exe'))}"`;
  execFileSync('python3', ['-m', 'zipapp', join(import.meta.dirname, 'powershell'), '-o', archive]);
  writeFileSync(
    join(wine.prefix, 'drive_c/windows/system32/WindowsPowerShell/v1.0/powershell.exe'),
    Buffer.concat([launcher, Buffer.from(`#!${interpreter}\n`), readFileSync(archive)]),
  );
}
