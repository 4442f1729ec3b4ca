import fc from 'fast-check';
import { IANAZone } from 'luxon';
import { Cron } from './cron.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];

function firings(expression, timezone, from, count) {
  const later = new Cron(expression, timezone).after(Date.parse(from));
  return Array.from({ length: count }, () => new Date(later.next().value).toISOString().replace(':00.000Z', 'Z'));
}

describe('clock changes', () => {
  it.each([
    ['0 5 * * 7', 'Europe/Rome', '2025-03-29T00:00Z', ['2025-03-30T03:00Z', '2025-04-06T03:00Z']],
    ['30 2 * * *', 'America/New_York', '2027-03-14T00:00Z', ['2027-03-14T07:30Z', '2027-03-15T06:30Z']],
    ['30 2 * * *', 'America/New_York', '2027-03-14T07:10Z', ['2027-03-14T07:30Z', '2027-03-15T06:30Z']],
    ['30 2,3 * * *', 'America/New_York', '2027-03-14T00:00Z', ['2027-03-14T07:30Z', '2027-03-15T06:30Z']],
    ['30 1 * * *', 'America/New_York', '2027-11-07T00:00Z', ['2027-11-07T05:30Z', '2027-11-08T06:30Z']],
    ['30 1 * * *', 'America/New_York', '2027-11-07T06:10Z', ['2027-11-08T06:30Z']],
    ['30 * * * *', 'America/New_York', '2027-11-07T05:00Z', ['2027-11-07T05:30Z', '2027-11-07T06:30Z']],
    ['30 * * * *', 'America/New_York', '2027-03-14T06:00Z', ['2027-03-14T06:30Z', '2027-03-14T07:30Z']],
    ['0 0 * * 0', 'America/Santiago', '2027-09-01T00:00Z', ['2027-09-05T04:00Z', '2027-09-12T03:00Z']],
    ['15 2 * * *', 'Australia/Lord_Howe', '2027-10-02T00:00Z', ['2027-10-02T15:45Z', '2027-10-03T15:15Z']],
    ['30 2 14 3 *', 'America/New_York', '2026-04-01T00:00Z', ['2027-03-14T07:30Z', '2028-03-14T06:30Z']],
    ['30 * 7 11 *', 'America/New_York', '2027-01-01T00:00Z', ['2027-11-07T04:30Z', '2027-11-07T05:30Z']],
  ])('%s in %s from %s', (expression, timezone, from, expected) => {
    expect(firings(expression, timezone, from, expected.length)).toEqual(expected);
  });

  const changes = [
    ['America/New_York', '2027-03-14T07:00Z', '2027-11-07T06:00Z'],
    ['Europe/Rome', '2027-03-28T01:00Z', '2027-10-31T01:00Z'],
    ['America/Santiago', '2027-09-05T04:00Z', '2027-04-04T03:00Z'],
    ['America/Havana', '2027-03-14T05:00Z', '2027-11-07T05:00Z'],
    ['America/Nuuk', '2027-03-28T01:00Z', '2027-10-31T01:00Z'],
    ['Australia/Lord_Howe', '2027-10-02T15:30Z', '2027-04-03T15:00Z'],
    ['Pacific/Chatham', '2027-09-25T14:00Z', '2027-04-03T14:00Z'],
    ['Antarctica/Troll', '2027-03-28T01:00Z', '2027-10-31T01:00Z'],
    ['Asia/Kathmandu', '2027-01-01T00:00Z'],
  ].flatMap(([timezone, ...times]) => times.map((time) => ({ timezone, changeMs: Date.parse(time) })));

  /** The stated policy, applied to every quarter of an hour in turn. */
  function byPolicy({ timezone, changeMs }, minutes, hours, fromMs, toMs) {
    const [before, after] = [changeMs - 1000, changeMs].map((ms) => IANAZone.create(timezone).offset(ms) * MINUTE);
    const matches = (wall) =>
      minutes.includes(new Date(wall).getUTCMinutes()) && (hours?.includes(new Date(wall).getUTCHours()) ?? true);
    const ticks = [];
    for (let ms = changeMs - 48 * HOUR; ms <= toMs; ms += 15 * MINUTE) {
      const shifted = hours && ms >= changeMs && ms < changeMs + Math.abs(after - before);
      const regular = matches(ms + (ms < changeMs ? before : after));
      if (ms > fromMs && (shifted ? after > before && (regular || matches(ms + before)) : regular)) ticks.push(ms);
    }
    return ticks;
  }

  it('follows the policy, and gives the same ticks in one pass, one by one and backwards', () => {
    const property = fc.property(
      fc.constantFrom(...changes),
      fc.subarray([0, 15, 30, 45], { minLength: 1 }),
      fc.option(fc.subarray([0, 1, 2, 3, 4, 22, 23], { minLength: 1 }), { freq: 4 }),
      fc.integer({ min: -6 * HOUR, max: 3 * HOUR }),
      (change, minutes, hours, offsetMs) => {
        const cron = new Cron(`${minutes} ${hours ?? '*'} * * *`, change.timezone);
        const fromMs = change.changeMs + offsetMs;
        const expected = byPolicy(change, minutes, hours, fromMs, change.changeMs + (hours ? 26 : 4) * HOUR);
        const pass = cron.after(fromMs);
        expect(expected.map(() => pass.next().value)).toEqual(expected);
        expect(expected.map((_, index) => cron.next(expected[index - 1] ?? fromMs))).toEqual(expected);
        expect(expected.slice(1, 6).map((tick) => cron.latest(tick - 1))).toEqual(expected.slice(0, -1).slice(0, 5));
      },
    );
    fc.assert(property, { seed: 4, numRuns: 200 });
  });
});

describe('expressions', () => {
  // 2027-01-03 is a Sunday.
  it.each([
    ['0 0 0 ? * 1', [3, 10]],
    ['0 0 0 ? * 7', [9, 16]],
    ['0 0 0 ? * 2-6', [4, 5, 6, 7, 8, 11]],
    ['0 0 0 ? * 1,7 *', [3, 9, 10]],
    ['0 0 0 ? * MON,wed', [4, 6, 11]],
    ['0 0 0 ? * */2', [3, 5, 7, 9, 10]],
    ['0 0 0 ? * 2/2', [4, 6, 8, 11]],
    ['0 0 0 ? * MON/2', [4, 6, 8, 11]],
    ['0 0 0 ? * 2-6/2', [4, 6, 8, 11]],
    ['0 0 0 ? * 6#3', [15]],
    ['0 0 0 ? * 6L', [29]],
    ['0 0 0 ? * L', [9]],
    ['0 0 0 L * ?', [31]],
    ['0 0 0 * * 1', [4]],
    ['0 0 * * 1', [4]],
    ['0 0 * * 0', [3]],
    ['0 0 * * 7', [3]],
    ['@weekly', [3, 10]],
  ])('%s fires on the days %j of January 2027', (expression, days) => {
    const found = firings(expression, 'UTC', '2027-01-02T12:00Z', days.length);
    expect(found).toEqual(days.map((day) => `2027-01-${String(day).padStart(2, '0')}T00:00Z`));
  });

  it('finds a rare day in both directions', () => {
    expect(firings('0 0 29 2 *', 'Europe/Rome', '2028-03-01T00:00Z', 1)).toEqual(['2032-02-28T23:00Z']);
    expect(new Cron('0 0 29 2 *', 'Europe/Rome').latest(Date.UTC(2032, 0))).toBe(Date.parse('2028-02-28T23:00Z'));
  });

  it.each([
    ['', /five fields/],
    ['* * * *', /five fields/],
    ['* * * * * * * *', /five fields/],
    ['0 0 0 * * ? 2030', /year/],
    ['H * * * *', /"H"/],
    ['0 0 0 ? * 0', /1 \(SUN\) to 7/],
    ['0 0 0 ? * 8', /1 \(SUN\) to 7/],
    ['60 * * * *', /not valid/],
    ['*/0 * * * *', /not valid/],
    ['0 0 31 2 *', /not valid/],
    ['0 0 31 2,4 *', /not valid/],
    ['@reboot', /not valid/],
  ])('refuses "%s"', (expression, message) => {
    expect(() => new Cron(expression, 'UTC')).toThrow(message);
  });

  it.each(['Mars/Olympus', '', 'local'])('refuses the zone "%s"', (timezone) => {
    expect(() => new Cron('* * * * *', timezone)).toThrow(/Unknown time zone/);
  });
});
