import { Cron } from '@app/engine';
import fc from 'fast-check';
import { dueTicks, MISSED_AFTER_MS } from './due-ticks.js';

const HOUR = 3_600_000;
const at = (time) => Date.parse(`2027-01-02T${time}Z`);
const schedule = (cron, missed, nextMs, timezone = 'UTC') =>
  ({ id: 's', cron, timezone, missed, nextMs, overlap: 'queue', active: true }) as const;

it.each([
  ['skip', '01:00:00', ['01:00'], '02:00'],
  ['skip', '01:00:59', ['01:00'], '02:00'],
  ['skip', '01:01:00', [], '02:00'],
  ['skip', '03:30:00', [], '04:00'],
  ['skip', '03:00:30', ['03:00'], '04:00'],
  ['latest', '01:30:00', ['01:00'], '02:00'],
  ['latest', '03:30:00', ['03:00'], '04:00'],
  ['latest', '03:01:00', ['03:00'], '04:00'],
  ['latest', '03:00:30', ['03:00'], '04:00'],
  ['all', '03:30:00', ['01:00', '02:00', '03:00'], '04:00'],
])('an hourly schedule, due at 01:00 with the policy %s, at %s fires %j', (missed, now, ticks, next) => {
  expect(dueTicks(schedule('0 * * * *', missed, at('01:00')), at(now))).toEqual({
    ticks: ticks.map(at),
    nextMs: at(next),
  });
});

it('catches up a hundred ticks at a time', () => {
  const { ticks, nextMs } = dueTicks(schedule('* * * * * *', 'all', at('01:00')), at('02:00'));
  expect([ticks.length, ticks[0], nextMs]).toEqual([100, at('01:00'), at('01:01:40')]);
});

it('never fires twice or backwards, however irregularly it is asked across a clock change', () => {
  const property = fc.property(
    fc.constantFrom(
      ['America/New_York', '2027-03-14T07:00Z'],
      ['America/New_York', '2027-11-07T06:00Z'],
      ['America/Santiago', '2027-09-05T04:00Z'],
      ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
      ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
    ),
    fc.constantFrom('30 2 * * *', '30 1 * * *', '0 0 * * *', '*/20 * * * *', '15,45 0-3 * * *'),
    fc.constantFrom('all', 'latest', 'skip'),
    fc.array(fc.integer({ min: 1, max: 2 * HOUR }), { minLength: 6, maxLength: 10 }),
    ([timezone, change], expression, missed, pauses) => {
      let now = Date.parse(change) - 3 * HOUR;
      const pass = new Cron(expression, timezone).after(now);
      let nextMs = pass.next().value;
      for (const pause of pauses) {
        now += pause;
        if (nextMs > now) continue;
        const due = dueTicks(schedule(expression, missed, nextMs, timezone), now);
        const all = [];
        for (; nextMs <= now; nextMs = pass.next().value) all.push(nextMs);
        const timely = all.filter((tick) => tick > now - MISSED_AFTER_MS);
        expect(due).toEqual({ ticks: { all, skip: timely, latest: all.slice(-1) }[missed], nextMs });
      }
    },
  );
  fc.assert(property, { seed: 4, numRuns: 100 });
});
