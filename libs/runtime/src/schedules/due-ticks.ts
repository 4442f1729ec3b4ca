import { Cron } from '@app/engine';
import type { Schedule } from '@app/store';

/** A tick that is later than this has been missed. One that is less late just fires. */
export const MISSED_AFTER_MS = 60_000;
const TICKS_AT_ONCE = 100;

/** The ticks that a due schedule fires now, and the time of the one after them. */
export function dueTicks(
  { cron: expression, timezone, missed, nextMs: dueMs }: Schedule,
  nowMs: number,
): { ticks: number[]; nextMs: number } {
  const cron = new Cron(expression, timezone);
  const cutoff = nowMs - MISSED_AFTER_MS;
  const skips = missed !== 'all' && dueMs <= cutoff;
  const later = cron.after(skips ? cutoff : dueMs);
  let nextMs = skips ? later.next().value : dueMs;

  const ticks: number[] = [];
  for (; nextMs <= nowMs && ticks.length < TICKS_AT_ONCE; nextMs = later.next().value) ticks.push(nextMs);
  if (skips && missed === 'latest' && ticks.length === 0) ticks.push(Math.max(dueMs, cron.latest(cutoff)));
  return { ticks, nextMs };
}
