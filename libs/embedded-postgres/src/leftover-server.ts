import { readFile, rm, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { pidFileOf, readPidFile } from './pid-file.js';
import { run } from './run.js';

const PATIENCE_MS = 60_000;

/** Goes on the server's command line, to tell it from a process that has since been given the same pid. */
export async function clusterName(cluster: string): Promise<string> {
  const { dev, ino } = await stat(cluster, { bigint: true });
  return `headrace-${dev}-${ino}`;
}

/** Ends the server of a killed owner, or waits while it ends. The caller holds the folder's lock. */
export async function stopLeftoverServer(cluster: string): Promise<void> {
  const { pid } = await readPidFile(cluster);
  const name = await clusterName(cluster);
  const deadline = Date.now() + PATIENCE_MS;

  while (pid > 0 && (await argumentsOf(pid)).includes(`--cluster_name=${name}`)) {
    if (Date.now() > deadline) throw new Error(`the server of an earlier start (pid ${pid}) does not stop.`);
    try {
      process.kill(pid, 'SIGINT');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await sleep(50);
  }
  // PostgreSQL would take a zombie, or any process with that pid, for a running server.
  await rm(pidFileOf(cluster), { force: true });
}

async function argumentsOf(pid: number): Promise<string[]> {
  const commandLine =
    process.platform === 'linux'
      ? readFile(`/proc/${pid}/cmdline`, 'utf8')
      : run('ps', ['-ww', '-o', 'command=', '-p', String(pid)]).then(({ stdout }) => stdout);
  return (await commandLine.catch(() => '')).split(/[\0\s]/);
}
