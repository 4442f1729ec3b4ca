import { HeadraceError, messageOf } from '@app/engine';

/** Registers something to close. Things are closed in the reverse of the order in which they were opened. */
export type Defer = (close: () => Promise<unknown>) => void;

/** Runs a process: starts it, waits for SIGINT or SIGTERM, and lets it drain. A failure to start is one line and exit code 1. */
export async function runUntilSignal(start: (defer: Defer) => Promise<unknown>): Promise<void> {
  const closers: (() => Promise<unknown>)[] = [];
  // The listeners stay, because Ctrl-C reaches the process twice when npm has started it.
  const signalled = new Promise((resolve) => ['SIGINT', 'SIGTERM'].forEach((signal) => process.on(signal, resolve)));
  try {
    await start((close) => closers.unshift(close));
    await signalled;
  } catch (error) {
    console.error(`headrace: ${messageOf(error)}`);
    if (!(error instanceof HeadraceError) && process.env.HEADRACE_LOG_LEVEL === 'debug') console.error(error);
    process.exitCode = 1;
  }
  for (const close of closers) await close();
}
