/**
 * The program in dist and its libraries as a few files, which start in a third of the time. The suite starts it about
 * a hundred times. The test of the package and the benchmark run dist itself.
 */
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const ROOT = join(import.meta.dirname, '../..');
/** Named after the checkout, since worktrees may share one node_modules and must not run each other's build. */
const OWN_FOLDER = join(ROOT, `node_modules/.cache/fillgate-bundle-${basename(ROOT)}`);

/** Resolves with the script to run. Its folder is inside node_modules, where what is left out can be found. */
export async function bundle(dist = join(ROOT, 'dist'), dir = OWN_FOLDER) {
  await build({
    input: join(dist, 'cli/main.js'),
    platform: 'node',
    // These load files beside their own, or are optional.
    external:
      /^(jsonc-parser|pino|@node-rs\/argon2|msgpackr-extract|bufferutil|utf-8-validate|class-\w+$|@nestjs\/(microservices|websockets))/,
    logLevel: 'silent',
    plugins: [
      {
        name: 'keep-locations',
        transform: {
          filter: { code: 'import.meta.url' },
          handler: (code, file) => code.replaceAll('import.meta.url', JSON.stringify(pathToFileURL(file))),
        },
      },
    ],
    output: { dir, cleanDir: true, entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs', keepNames: true },
  });
  return join(dir, 'main.mjs');
}
