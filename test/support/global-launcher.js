import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import swc from '@swc/core';

const repository = fileURLToPath(new URL('../..', import.meta.url));

/**
 * Compiles the embedded PostgreSQL launcher into `folder` and returns its URL. Jest's global setup and child processes
 * cannot load TypeScript, and a test run should not depend on a build of everything else.
 */
export function compileLauncher(folder) {
  const source = join(repository, 'libs/embedded-postgres/src');
  const target = join(folder, 'launcher');
  mkdirSync(target);
  writeFileSync(join(target, 'package.json'), '{ "type": "module" }');
  for (const name of readdirSync(source).filter((name) => !name.endsWith('.spec.ts'))) {
    const { code } = swc.transformFileSync(join(source, name), { jsc: { target: 'es2023' } });
    writeFileSync(join(target, name.replace(/\.ts$/, '.js')), code);
  }
  const modules = join(folder, 'node_modules');
  if (!existsSync(modules)) symlinkSync(join(repository, 'node_modules'), modules);
  return pathToFileURL(join(target, 'index.js')).href;
}
