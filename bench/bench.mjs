// `npm run bench`: the kit with Headrace added, on the embedded PostgreSQL unless DATABASE_URL is set.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { formatReport } from './lib/report.mjs';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const args = process.argv.slice(2);

async function startServer() {
  const { startEmbeddedPostgres } = await import('../dist/libs/embedded-postgres/src/index.js');
  // Not in the temp folder, which may be in memory, where fsync costs nothing.
  const directory = pathOf('../.headrace/bench');
  return startEmbeddedPostgres({ directory, settings: { fsync: 'on', synchronous_commit: 'on' } });
}

const server = process.env.DATABASE_URL || args.includes('--install-only') ? undefined : await startServer();
const kit = spawn(process.execPath, [pathOf('run.mjs'), '--add', pathOf('headrace/contender.json'), ...args], {
  stdio: ['ignore', 'pipe', 'inherit'],
  env: { ...process.env, ...(server && { DATABASE_URL: server.url }) },
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => kit.kill(signal));

const results = [];
createInterface(kit.stdout).on('line', (line) => {
  console.log(line);
  results.push(JSON.parse(line));
});
const [code] = await once(kit, 'close');
await server?.stop();

if (results.length) console.log(`\n${formatReport(results, 'headrace')}`);
process.exitCode = code ?? 1;
