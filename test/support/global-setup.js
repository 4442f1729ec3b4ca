import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileLauncher } from './global-launcher.js';

/** Gives the run one PostgreSQL server: TEST_DATABASE_URL, or else a temporary embedded one. */
export default async function setup() {
  // A spec gets a broker only from global-setup-pulsar.js, never from the developer's shell.
  for (const name of ['PULSAR_URL', 'TEST_PULSAR_URL', 'TEST_PULSAR_ADMIN_URL']) delete process.env[name];

  if (process.env.TEST_DATABASE_URL) return;

  const folder = mkdtempSync(join(tmpdir(), 'headrace-test-'));
  const { startEmbeddedPostgres } = await import(compileLauncher(folder));
  const server = await startEmbeddedPostgres({ directory: folder, settings: { max_connections: '300' } });
  process.env.TEST_DATABASE_URL = server.url;

  globalThis.stopTestServer = async () => {
    delete process.env.TEST_DATABASE_URL; // Watch mode sets up again.
    await server.stop();
    rmSync(folder, { recursive: true, force: true });
  };
}
