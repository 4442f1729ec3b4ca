import fc from 'fast-check';
import { compileExpression, DateTime, ExpressionError, LocalDate, type ValueObject } from '../index.js';
import { FUNCTIONS } from './index.js';

const scope: ValueObject = {
  NOW: DateTime.parse('2025-03-30T23:30:00Z')!,
  day: LocalDate.parse('2024-01-31')!,
  at: DateTime.parse('2024-01-31 10:20:30.000123')!,
  xs: Object.freeze([3, 1, 2]) as number[],
  lines: [
    { sku: 'a', amount: 0.1 },
    { sku: 'b', amount: 0.2 },
    { sku: 'a', amount: 0.6 },
  ],
};
const run = (source: string) => compileExpression(source).evaluate(scope);

describe('functions', () => {
  it.each([
    ['[round(1.005, 2), round(-2.5), round(1250, -2), round(1.29, 1, "down")]', [1.01, -3, 1300, 1.2]],
    ['[floor(-1.1), ceil(1.01, 1), math.abs(-2), math.sqrt(9), math.pow(2, 10)]', [-2, 1.1, 2, 3, 1024]],
    ['[sum(lines, l => l.amount), avg(lines, l => l.amount), sum([]), avg([])]', [0.9, 0.3, 0, null]],
    ['[min(xs), max(1, 5, 2), seq.min([]), seq.max(xs)]', [1, 5, null, 3]],
    ["[count(null), count('abc'), count({a: 1}), is_empty({}), include(xs, 2)]", [0, 3, 1, true, true]],
    ['concat(sort(xs), reverse(xs))', [1, 2, 3, 2, 1, 3]],
    ["map(sort_by(lines, l => l.amount, 'desc'), l => l.amount)", [0.6, 0.2, 0.1]],
    ["distinct([1, 1.0, '1', {a: 1, b: 2}, {b: 2, a: 1}])", [1, '1', { a: 1, b: 2 }]],
    ['group_by(xs, x => x % 2)', { 0: [2], 1: [3, 1] }],
    ['flatten([range(5, 0, -2), take_while(xs, x => x > 2), drop_while(xs, x => x > 2)])', [5, 3, 1, 3, 1, 2]],
    ['[find(xs, x => x < 3), some(xs, x => x > 3), every(xs, x => x > 0), last(xs)]', [1, false, true, 2]],
    ["zipmap(['a', 'b'], [1])", { a: 1 }],
    ['filter([null, 1, 2, 3], seq.and(seq.exists(), seq.gt(1), seq.neq(3)))', [2]],
    ['flatten([seq.add(xs, 4), seq.remove(xs, 1), seq.put(xs, 0, 9)])', [3, 1, 2, 4, 3, 2, 9, 1, 2]],
    ["seq.entries(seq.remove(seq.map('a', 1, 'b', 2), 'a'))", [{ key: 'b', value: 2 }]],
    ['[seq.some(xs, seq.lt(3)), seq.not_any(xs, seq.nil()), seq.contains_key(xs, 3)]', [1, true, false]],
    ["[string.substring('hello', 1, 3), string.join(xs, '-'), string.padStart('7', 3, '0')]", ['el', '3-1-2', '007']],
    ["string.split('a, b,,', /,\\s*/)", ['a', 'b']],
    ["concat(string.split('a.b.c', '\\.', 2), string.split('xy', ''))", ['a', 'b.c', 'x', 'y']],
    ["[string.replace_all('a1b2', /(\\d)/, '<$1>'), string.replace_first('aa', 'a', '\\$')]", ['a<1>b<2>', '$a']],
    ["[string.replace('a.b.', '.', '$&'), string.match('SO-12', /(\\d+)(x)?/)]", ['a$&b$&', ['12', '12', null]]],
    ["[str(1e-7), fixed(12.5, 2), long('-3.9'), decimal(' 1.50 ')]", ['0.0000001', '12.50', -3, 1.5]],
    ["[boolean('false'), type(at), is_def(nope), cmp(2, 10)]", [false, 'date-time', false, -1]],
    ["to_json(from_json('[12345678901234567890]'))", '[12345678901234567890]'],
    ["[StringTools.toCamelCase('order_line'), StringTools.toUnderscoreCase('HTTPCode')]", ['orderLine', 'http_code']],
    ["concat(StringTools.splitIdPath('1/23'), StringTools.stringTrimToList(' a, b'))", [1, 23, 'a', 'b']],
    ["[now(), today('Asia/Tokyo'), LocalDate.now('-05:00')]", [1743377400000, '2025-03-31', '2025-03-30']],
    ["to_zone(sysdate(), 'Europe/Paris')", '2025-03-31 01:30:00'],
    ["from_zone('2025-07-01 12:00', 'America/New_York')", '2025-07-01T16:00:00Z'],
    ["[LocalDate.plusMonths(day, 1), LocalDate.minusWeeks('2024-01-08', 1)]", ['2024-02-29', '2024-01-01']],
    ['LocalDateTime.plusHours(LocalDateTime.plusYears(at, 1), 14)', '2025-02-01 00:20:30.000123'],
    ['[LocalDate.getDayOfWeek(day), LocalDate.withMonth(day, 4)]', ['WEDNESDAY', '2024-04-30']],
    ['LocalDateTime.truncatedTo(at, ChronoUnit.HOURS)', '2024-01-31 10:00:00'],
    ['LocalDateTime.of(2024, 2, 29, 1, 2)', '2024-02-29 01:02:00'],
    [`LocalDate.format(at, DateTimeFormatter.ofPattern("d MMM yyyy 'at' HH:mm"))`, '31 Jan 2024 at 10:20'],
    ["date_to_string(NOW, 'HH:mmXXX', 'Asia/Kolkata')", '05:00+05:30'],
    ["LocalDate.parse('31/01/2024', 'dd/MM/yyyy')", '2024-01-31'],
    ["string_to_date('20240131 10+02:00', 'yyyyMMdd HHXXX')", '2024-01-31T08:00:00Z'],
    ["map(['2024-02-29', '2024-03-31', '2023-12-01'], d => ChronoUnit.between(ChronoUnit.MONTHS, day, d))", [0, 2, -1]],
    ["[ChronoUnit.between('DAYS', at, '2024-02-01 10:20:30'), ChronoUnit.between('HOURS', day, at)]", [0, 10]],
  ])('%s', (source, expected) => {
    expect(JSON.parse(JSON.stringify(run(source)))).toEqual(expected);
  });

  it.each([
    ['sum(nope)', 'Argument 1 of sum must be a list, not null'],
    ['sum([1, null])', 'sum needs a number, not null'],
    ['filter(xs, x => x)', 'true or false'],
    ["sort([1, 'a'])", 'Cannot compare'],
    ['math.sqrt(-1)', 'not a finite number'],
    ['decimal(nope)', 'not null'],
    ["LocalDate.parse('2023-02-29')", 'Cannot convert'],
    ['LocalDate.withDayOfMonth(day, 32)', 'cannot have the day 32'],
    ['LocalDate.plusYears(day, 9000)', 'outside the years'],
  ])('fails on %s', (source, message) => {
    expect(() => run(source)).toThrow(message);
  });

  it('gives a value or an ExpressionError for any arguments', () => {
    const argument = fc.constantFrom(
      ...`null|true|0|-1|2|0.5|1e15|1e30|''|'a'|'yyyy'|'UTC'|'DAYS'|day|at|NOW|time('10:00')|xs|lines|[]|{a: 1}|x => x|x => true`.split(
        '|',
      ),
    );
    for (const [name, { parameters }] of FUNCTIONS) {
      const args = fc.array(argument, { minLength: Math.max(0, parameters.length - 1), maxLength: parameters.length });
      const property = fc.property(args, (chosen) => {
        try {
          expect(String(JSON.stringify(run(`${name}(${chosen.join(', ')})`)))).not.toMatch(/undefined|NaN/);
        } catch (error) {
          if (!(error instanceof ExpressionError)) throw error;
        }
      });
      fc.assert(property, { seed: 1, numRuns: 100 });
    }
  });
});
