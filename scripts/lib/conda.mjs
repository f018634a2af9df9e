import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './run.mjs';

function hasVersion(program, version) {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8' });
  return /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0].startsWith(`${version}.`) ?? false;
}

/** A program in one version: the one on the PATH if that fits, or else conda-forge's, which is installed once. */
export async function programInVersion({ program, version, condaPackage }) {
  const prefix = join(ROOT, 'node_modules/.cache/conda', `${condaPackage}-${version}`);
  const installed = join(prefix, 'bin', program);
  const found = [program, installed].find((each) => hasVersion(each, version));
  if (found) return found;

  if (spawnSync('micromamba', ['--version']).error) {
    console.error(
      `This needs ${program} ${version}. Put it on the PATH, or install micromamba, which then gets it from conda-forge.`,
    );
    process.exit(1);
  }
  console.error(`Installing ${condaPackage} ${version} from conda-forge...`);
  // An install that was interrupted leaves a folder that micromamba would refuse.
  rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '--channel', 'conda-forge'];
  await run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...source, `${condaPackage}=${version}`]);
  return installed;
}
