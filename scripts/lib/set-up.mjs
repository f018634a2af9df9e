import '../check-platform.mjs';
import { buildIfChanged } from './dist.mjs';
import { installPackages, packagesAreInstalled } from './packages.mjs';

/** Takes a fresh clone to a built one, and skips each step that is already done. */
export async function setUp() {
  if (!packagesAreInstalled()) await installPackages();
  await buildIfChanged();
}

/** Tests and benchmarks also need the programs of MariaDB and Redis, which they get as `fillgate up` does. */
export async function setUpWithServers({ browser = false } = {}) {
  await setUp();
  const { ensureInstalled } = await import('../../dist/cli/servers/install.js');
  try {
    const needsBrowser = browser && !(await import('../../test/support/chromium.mjs')).findChromium();
    await ensureInstalled(['mariadb', 'redis', ...(needsBrowser ? ['chromium'] : [])]);
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
