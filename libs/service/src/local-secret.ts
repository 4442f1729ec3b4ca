import { randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HeadraceError } from '@app/engine';

/** A random secret in a file that only its owner can read. It is made at the first start. */
export async function localSecret(directory: string, name: string): Promise<string> {
  const file = join(directory, name);
  await mkdir(directory, { recursive: true });
  await writeFile(file, randomBytes(32).toString('hex'), { mode: 0o600, flag: 'wx', flush: true }).catch(
    (error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    },
  );
  const secret = (await readFile(file, 'utf8')).trim();
  if (secret === '')
    throw new HeadraceError('BAD_SETTING', `${file} is empty. Restore it, or delete it to have a new one made`);
  return secret;
}

/** The key of the credentials in an embedded database. It lies beside that database's folder, so no dump holds it. */
export const localSecretKey = (dataDir: string): Promise<string> => localSecret(dataDir, 'secret-key');
