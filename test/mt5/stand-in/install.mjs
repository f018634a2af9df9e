/** The stand-in's files: an MT5 installation, and a Python that has the package. */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

let interpreter;

/** Once, because `python3` may be a version manager's shim, which is slow. */
function findInterpreter() {
  const source = 'import os, sys; print(os.path.realpath(sys.executable)); print("python%d.%d" % sys.version_info[:2])';
  const [path, name] = execFileSync('python3', ['-c', source], { encoding: 'utf8' }).trim().split('\n');
  return { path, name };
}

/** Terminals and sidecars inherit next to no environment, so the address is written into their source. */
function withAddress(file, address) {
  return readFileSync(join(import.meta.dirname, file), 'utf8').replace('"@ADDRESS@"', () => JSON.stringify(address));
}

export function installTerminal(folder, address) {
  interpreter ??= findInterpreter();
  mkdirSync(join(folder, 'Config'), { recursive: true });
  // A flag for the interpreter would push the script's path out of the first two arguments.
  const script = `#!${interpreter.path}\n${withAddress('terminal.py', address)}`;
  writeFileSync(join(folder, 'terminal64.exe'), script, { mode: 0o755 });
  writeFileSync(join(folder, 'Config', 'servers.dat'), 'the addresses of the servers');
  writeFileSync(join(folder, 'Config', 'accounts.dat'), "somebody's saved logins");
  return folder;
}

/** A bare virtual environment, which unlike PYTHONPATH also holds under `python -I`. Returns its executable. */
export function installPython(folder, address) {
  interpreter ??= findInterpreter();
  const module = join(folder, 'lib', interpreter.name, 'site-packages', 'MetaTrader5');
  cpSync(join(import.meta.dirname, 'MetaTrader5'), module, { recursive: true });
  writeFileSync(join(module, '__init__.py'), withAddress('MetaTrader5/__init__.py', address));
  writeFileSync(
    join(folder, 'pyvenv.cfg'),
    `home = ${dirname(interpreter.path)}\ninclude-system-site-packages = false\n`,
  );
  const python = join(folder, 'bin', 'python');
  mkdirSync(dirname(python));
  symlinkSync(interpreter.path, python);
  return python;
}
