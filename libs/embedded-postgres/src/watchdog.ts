import { spawn } from 'node:child_process';

// Only this process holds the other end of the pipe, so end of input means that it is gone, however it ended.
const SCRIPT = 'read -r _ || { kill -INT "$1"; [ -z "$2" ] || rm -rf "$2"; }';

/** Shuts the server down and removes its copied binaries if this process dies. Returns a function that calls it off. */
export function startWatchdog(serverPid: number, copiedBinaries = ''): () => void {
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'headrace-watchdog', String(serverPid), copiedBinaries], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a watchdog the server still works, and the next start ends a leftover one.
  for (const emitter of [watchdog, watchdog.stdin]) emitter.on('error', () => {});
  watchdog.unref();
  return () => watchdog.stdin.end('\n');
}
