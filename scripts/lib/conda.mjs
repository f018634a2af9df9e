import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './run.mjs';

const CACHE = join(ROOT, 'node_modules/.cache/conda');

function hasVersion(program, version) {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8' });
  return /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0].startsWith(`${version}.`) ?? false;
}

/** A program in one version: the one on the PATH if that fits, or else conda-forge's, which is installed once. */
export async function programInVersion({ program, version, condaPackage }) {
  const prefix = join(CACHE, `${condaPackage}-${version}`);
  const installed = join(prefix, 'bin', program);
  const found = [program, installed].find((each) => hasVersion(each, version));
  if (found) return found;

  await install(prefix, [`${condaPackage}=${version}`]);
  return installed;
}

/** The folder of conda-forge's builds of these packages for Windows, which are installed once. */
export async function windowsPrograms(packages) {
  const prefix = join(CACHE, ['windows', ...packages].join('-').replaceAll('=', ''));
  const mark = join(prefix, '.installed');
  if (existsSync(mark)) return prefix;

  await install(prefix, packages, ['--platform', 'win-64']);
  writeFileSync(mark, '');
  return prefix;
}

async function install(prefix, packages, options = []) {
  if (spawnSync('micromamba', ['--version']).error) {
    console.error(`This needs ${packages.join(', ')}. Install micromamba, which then gets that from conda-forge.`);
    process.exit(1);
  }
  console.error(`Installing ${packages.join(', ')} from conda-forge...`);
  // An install that was interrupted leaves a folder that micromamba would refuse.
  rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '--channel', 'conda-forge'];
  await run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...source, ...options, ...packages]);
}
