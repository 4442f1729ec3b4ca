import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const packagesOf = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {});

/** Runs `npm ci` unless node_modules already holds what the lockfile asks for, build tools included. */
export function installIfStale() {
  // npm writes this record last, so an interrupted install counts as none.
  const installed = packagesOf('node_modules/.package-lock.json');
  const upToDate = Object.entries(packagesOf('package-lock.json')).every(
    ([path, { version, optional }]) => !path || (installed[path] ? installed[path].version === version : optional),
  );
  if (upToDate) return;

  console.error('Installing dependencies...');
  // No dependency needs its install script, and our own `prepare` would call back into this one.
  const flags = ['--include=dev', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund'];
  runOrExit('npm', ['ci', '--loglevel=error', ...flags]);
}

/** Output goes to stderr, which leaves stdout to the command that the user asked for. */
export function runOrExit(program, args) {
  const { status, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}
