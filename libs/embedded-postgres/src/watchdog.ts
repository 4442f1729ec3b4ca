import { spawn } from 'node:child_process';

// Only this process holds the other end of the pipe, so end of input means that it is gone, however it ended.
const SCRIPT = 'read -r _ || "$@"';

/** Runs a command if this process dies, even by SIGKILL. Returns a function that calls it off. */
export function startWatchdog(...command: string[]): () => void {
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'headrace-watchdog', ...command], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a watchdog the server still works, and the next start ends a leftover one.
  for (const emitter of [watchdog, watchdog.stdin]) emitter.on('error', () => {});
  watchdog.unref();
  return () => watchdog.stdin.end('\n');
}
