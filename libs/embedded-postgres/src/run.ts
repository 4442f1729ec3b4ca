import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program to its end. A failure's message includes its stderr. */
export const run = promisify(execFile);
