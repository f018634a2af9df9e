/** What the files in docker/ say, so that the test cannot drift from them. */
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { parse as parseYaml } from 'yaml';

const DOCKER = join(import.meta.dirname, '../../docker');
const written = parseYaml(readFileSync(join(DOCKER, 'compose.yaml'), 'utf8'), { merge: true });

export const MYSQL_VERSION = /^mysql:([\d.]+)$/.exec(written.services.mysql.image)[1];
export const NODE_VERSION = /^FROM node:(\d+)-/m.exec(readFileSync(join(DOCKER, 'Dockerfile'), 'utf8'))[1];

/** compose.yaml, filled in with the secrets that init.sh makes. */
export function readComposeFile(scratchPath) {
  const folder = join(scratchPath, 'docker');
  mkdirSync(folder);
  copyFileSync(join(DOCKER, 'init.sh'), join(folder, 'init.sh'));
  execFileSync('sh', [join(folder, 'init.sh'), 'localhost']);
  const variables = parseEnv(readFileSync(join(folder, '.env')));

  const fillIn = (text) =>
    text.replace(/\$\$|\$\{(\w+):([?-])([^}]*)\}/g, (match, name, kind, otherwise) => {
      if (match === '$$') return '$';
      if (!variables[name] && kind === '?') throw new Error(`init.sh does not set ${name}`);
      return variables[name] || otherwise;
    });
  return JSON.parse(JSON.stringify(written), (_, value) => (typeof value === 'string' ? fillIn(value) : value));
}
