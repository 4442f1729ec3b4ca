import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

export const pidFileOf = (cluster: string) => join(cluster, 'data', 'postmaster.pid');

/** Reads what the server says about itself, as pg_ctl does. */
export async function readPidFile(cluster: string): Promise<{ pid: number; ready: boolean }> {
  const lines = (await readFile(pidFileOf(cluster), 'utf8').catch(() => '')).split('\n');
  return { pid: Number(lines[0]), ready: lines[7]?.trim() === 'ready' };
}
