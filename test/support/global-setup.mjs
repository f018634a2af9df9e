import { startDatabaseServer } from './database.mjs';

/** One server for the whole run. Workers inherit the variable, and each stack makes its own database there. */
export default async function setUp() {
  const server = await startDatabaseServer();
  process.env.TEST_DATABASE_URL = server.url;
  return server.stop;
}
