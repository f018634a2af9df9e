import { bundle } from './bundle.mjs';
import { startDatabaseServer } from './database.mjs';

/** One server for the whole run. Workers inherit the variables, and each stack makes its own database there. */
export default async function setUp() {
  // Vitest calls this for each project. The second call finds the bundle, and the server in TEST_DATABASE_URL.
  process.env.TEST_MAIN ??= await bundle();
  const server = await startDatabaseServer();
  process.env.TEST_DATABASE_URL = server.url;
  return server.stop;
}
