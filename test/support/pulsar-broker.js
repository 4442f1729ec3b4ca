// Plain JavaScript, because Jest's global setup cannot load TypeScript. Specs import pulsar.ts.
import { execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SCRIPTS = fileURLToPath(new URL('../../scripts/pulsar', import.meta.url));
const START_TIMEOUT_MS = 120_000;

// Descriptor 3 is a pipe from this process. It closes however this process ends, and the broker goes with it.
const WITH_WATCHDOG = 'folder=$1; shift; (read -r <&3; kill -KILL $$; sleep 1; rm -rf "$folder") & exec "$@"';

export const temporaryFolder = () => mkdtempSync(join(tmpdir(), 'headrace-pulsar-'));

/** Lies below the ephemeral range, so that no outgoing connection takes the port while its broker is down. */
export async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
    } catch (error) {
      if (error.code === 'EADDRINUSE') continue;
      throw error;
    }
    await once(server.close(), 'close');
    return port;
  }
}

/** Starts a standalone broker that owns `folder`. `token` is for a broker whose `settings` ask for one. */
export async function startBroker({ settings = {}, folder = temporaryFolder(), token = '' } = {}) {
  await promisify(execFile)(join(SCRIPTS, 'jars.sh')); // A first download must not count against the start's time.
  const [port, adminPort] = [await freePort(), await freePort()];
  const adminUrl = `http://127.0.0.1:${adminPort}`;
  const data = join(folder, 'data');
  const log = join(folder, 'broker.log');
  const command = [join(SCRIPTS, 'broker.sh'), data, `${port}`, `${adminPort}`];
  command.push(...Object.entries(settings).map(([name, value]) => `${name}=${value}`));

  let child;
  const isRunning = () => child !== undefined && child.exitCode === null && child.signalCode === null;

  async function kill() {
    if (!child) return;
    const exited = isRunning() && once(child, 'exit');
    child.ref();
    process.kill(-child.pid, 'SIGKILL'); // The broker and its watchdog.
    await exited;
    child = undefined;
  }

  async function restart() {
    await kill();
    const output = openSync(log, 'w');
    child = spawn('bash', ['-c', WITH_WATCHDOG, 'pulsar', folder, ...command], {
      detached: true,
      stdio: ['ignore', output, output, 'pipe'],
    });
    closeSync(output);
    // A broker that a spec forgot must not keep Jest waiting.
    child.unref();
    child.stdio[3].unref();

    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await isReady(adminUrl, token))) {
      if (!isRunning() || Date.now() > deadline) {
        await kill();
        throw new Error(`Pulsar did not start. Its log ends:\n${readFileSync(log, 'utf8').slice(-4000)}`);
      }
      await pause(100);
    }
  }

  async function wipe() {
    if (isRunning()) throw new Error('Kill the broker before wiping its data.');
    await rm(data, { recursive: true, force: true });
  }

  async function stop() {
    await kill();
    await rm(folder, { recursive: true, force: true });
  }

  try {
    await restart();
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    url: `pulsar://127.0.0.1:${port}`,
    adminUrl,
    get pid() {
      return child?.pid;
    },
    kill,
    wipe,
    restart,
    stop,
  };
}

/** The ports open before the default namespace exists. */
async function isReady(adminUrl, token) {
  try {
    const response = await fetch(`${adminUrl}/admin/v2/namespaces/public`, {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(5000),
    });
    return (await response.text()).includes('"public/default"');
  } catch {
    return false;
  }
}
