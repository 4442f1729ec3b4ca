#!/usr/bin/env node
// Copies the kit to a writable cache, installs there, and runs lib/main.mjs on the pinned Node.
import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { install } from './lib/install.mjs';

function copy(from, to) {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    if (entry.isDirectory()) copy(join(from, entry.name), join(to, entry.name));
    else writeFileSync(join(to, entry.name), readFileSync(join(from, entry.name))); // drops read-only modes
  }
}

const cache = resolve(process.env.PEERS_CACHE ?? join(homedir(), '.cache', 'headrace-bench'));
copy(dirname(fileURLToPath(import.meta.url)), cache);
install(cache);

const bin = join(cache, 'node_modules', `node-${process.platform}-${process.arch}`, 'bin');
const child = spawn(join(bin, 'node'), [join(cache, 'lib', 'main.mjs'), ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: { ...process.env, PATH: bin + delimiter + process.env.PATH },
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
child.on('exit', (code) => process.exit(code ?? 1));
