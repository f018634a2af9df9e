/** The stand-in's files: an MT5 installation, and a Python that has the package. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Terminals and sidecars inherit next to no environment, so the address is written into their source. */
function withAddress(file, address) {
  return readFileSync(join(import.meta.dirname, file), 'utf8').replace('"@ADDRESS@"', () => JSON.stringify(address));
}

export function installTerminal(system, folder, address) {
  mkdirSync(join(folder, 'Config'), { recursive: true });
  system.installProgram(join(folder, 'terminal64.exe'), withAddress('terminal.py', address));
  writeFileSync(join(folder, 'Config', 'servers.dat'), 'the addresses of the servers');
  writeFileSync(join(folder, 'Config', 'accounts.dat'), "somebody's saved logins");
  return folder;
}

/** Returns its executable. */
export function installPython(system, folder, address) {
  const { python, packages } = system.installPython(folder);
  const module = join(packages, 'MetaTrader5');
  cpSync(join(import.meta.dirname, 'MetaTrader5'), module, { recursive: true });
  writeFileSync(join(module, '__init__.py'), withAddress('MetaTrader5/__init__.py', address));
  return python;
}
