/** What the stand-in must know of the system that its programs run on. test/windows has the same for Wine. */
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

let interpreter;

/** Once, because `python3` may be a version manager's shim, which is slow. */
function findInterpreter() {
  const source = 'import os, sys; print(os.path.realpath(sys.executable)); print("python%d.%d" % sys.version_info[:2])';
  const [path, name] = execFileSync('python3', ['-c', source], { encoding: 'utf8' }).trim().split('\n');
  return { path, name };
}

/** Whether some process has this path as its program, or as the script of its interpreter. */
export function isInProcessList(exe) {
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && runs(pid, exe));
}

function runs(pid, exe) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0', 2).includes(exe);
  } catch {
    return false;
  }
}

export const LINUX = {
  /** A path as this process spells it, and as the terminal and Python do. */
  ourPath: (path) => path,
  theirPath: (path) => path,

  isStarting: isInProcessList,
  stillRuns: ({ pid, exe }) => runs(pid, exe),
  spawn: (exe, args) => spawn(exe, args, { cwd: dirname(exe), stdio: 'ignore', env: {} }),

  kill({ pid }) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  },

  /** Makes `exe` a program that runs this Python source. */
  installProgram(exe, source) {
    interpreter ??= findInterpreter();
    // A flag for the interpreter would push the script's path out of the first two arguments.
    writeFileSync(exe, `#!${interpreter.path}\n${source}`, { mode: 0o755 });
  },

  /** A bare virtual environment, which unlike PYTHONPATH also holds under `python -I`. */
  installPython(folder) {
    interpreter ??= findInterpreter();
    const python = join(folder, 'bin', 'python');
    mkdirSync(dirname(python), { recursive: true });
    symlinkSync(interpreter.path, python);
    const settings = `home = ${dirname(interpreter.path)}\ninclude-system-site-packages = false\n`;
    writeFileSync(join(folder, 'pyvenv.cfg'), settings);
    return { python, packages: join(folder, 'lib', interpreter.name, 'site-packages') };
  },
};
