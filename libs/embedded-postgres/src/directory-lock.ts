import { spawnSync } from 'node:child_process';
import { constants, type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';

const DARWIN_O_EXLOCK = 0x20;
const IN_USE = 'another process is using this folder. Stop it, use another folder, or set DATABASE_URL.';

/** Holds the folder until the handle is closed. It is a kernel lock, so a killed holder leaves nothing stale. */
export async function lockDirectory(directory: string): Promise<FileHandle> {
  const file = join(directory, 'lock');
  const flags = constants.O_RDWR | constants.O_CREAT;

  if (process.platform === 'darwin') {
    return open(file, flags | constants.O_NONBLOCK | DARWIN_O_EXLOCK).catch((error: NodeJS.ErrnoException) => {
      throw error.code === 'EAGAIN' ? new Error(IN_USE) : error;
    });
  }

  // Node has no flock(2). The lock belongs to the open file, so it stays with us when flock(1) exits.
  const handle = await open(file, flags);
  const { status, error, stderr } = spawnSync('flock', ['-n', '3'], { stdio: ['ignore', 'ignore', 'pipe', handle.fd] });
  if (status === 0) return handle;
  await handle.close();
  throw error ?? new Error(stderr.toString().trim() || IN_USE);
}
