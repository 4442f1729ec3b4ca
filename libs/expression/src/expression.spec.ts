import fc from 'fast-check';
import jsep from 'jsep';
import { compileExpression, DateTime, ExpressionError, LocalDate, parseNumeric, type ValueObject } from './index.js';

const scope: ValueObject = {
  order: { total: 19.99, code: 'SO-1', lines: [{ qty: 2 }, { qty: 3 }], note: null, length: 7 },
  id: parseNumeric('9007199254740993')!,
  day: LocalDate.parse('2025-03-01')!,
  at: DateTime.parse('2025-03-01 10:00:00')!,
  '101': { name: 'Ada' },
  '1234567890123456789': [{ name: 'Bo' }],
};
const run = (source: string, input = scope) => compileExpression(source).evaluate(input);
const fault = (code: string, text: string) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) }) as Error;

describe('evaluation', () => {
  it.each([
    ['0.1 + 0.2', 0.3],
    ['order.total * 3', 59.97],
    ['id + 2', '9007199254740995'],
    ['id - 2', 9007199254740991],
    ['12345678901234567890.123', '12345678901234567890.123'],
    ['[1e3, 0x10, 1.5M, 2N, .5, -0]', [1000, 16, 1.5, 2, 0.5, 0]],
    ['[7 / 2, 2 / 3, 1 / 3 * 3, -7 % 2, 5.5 % 2]', [3.5, 0.6666666666666667, 0.9999999999999999, -1, 1.5]],
    ['100 / 3', '33.3333333333333333'],
    ['[-2 ** 2, (-2) ** 2, 2 ** 3 ** 2, 2 ** -2, 4 ** 0.5, 1.1 ** 2]', [-4, 4, 512, 0.25, 2, 1.21]],
    ['round(1000 * (1 + 0.05 / 12) ** 360, 2)', 4467.74],
    ['1 + 2 * 3 - 4', 3],
    ["order.code + '/' + 1 + true", 'SO-1/1true'],
    [String.raw`'a\n\'\u00e9\d'`, "a\n'é\\d"],
    ['[null == nil, null < -1, null > 0, null >= null]', [true, true, false, true]],
    ["[1 == 'a', 1.0 == 1, [1, {a: 2}] == [1, {a: 2}], 'a' < 'b']", [false, true, true, true]],
    ['[order.note ?? 1, false ?? 1, order.total ?? 0 > 5]', [1, false, true]],
    ['[true || 1 / 0 > 0, false && 1 / 0 > 0, !false]', [true, false, true]],
    ['false ? 1 : true ? 2 : 3', 2],
    ["[2 in [1, 2], 'code' in order, 'O-' in order.code, 1 in missing]", [true, true, true, false]],
    [String.raw`[order.code =~ /SO-\d+/, order.code =~ /SO/, 'so' =~ /SO/i, null =~ /a/]`, [true, false, true, false]],
    ["[order.lines[1].qty, order['code'], order.lines[5], order.note.x.y, order?.length]", [3, 'SO-1', null, null, 7]],
    ['[#101.name, 101.name, 101, #order.lines[0].qty]', ['Ada', 'Ada', 101, 2]],
    ['#1234567890123456789[0].name', 'Bo'],
    ["{a: 1, 'b c': 2, ['d' + 1]: {}, }", { a: 1, 'b c': 2, d1: {} }],
    ["[day == '2025-03-01', '2025-02-28' < day, day < at, at > '2025-03-01T09:59']", [true, true, true, true]],
    ['map([1, 2], x => map([10], (y, i) => x + y + i))', [[11], [12]]],
    ['map([1], x => map([2], x => x)[0] + x)', [3]],
    ['reduce([1, 2], lambda(a, b) -> a + b end, 0)', 3],
  ])('%s', (source, expected) => {
    expect(JSON.parse(JSON.stringify(run(source)))).toEqual(expected);
  });

  it.each([
    ["'10' > 5", "Cannot compare the text '10' with the number 5"],
    ["'10' != 10", 'Cannot compare'],
    ["'10' + 5", 'Cannot add'],
    ["'10' in [10]", 'Cannot compare'],
    ["'10' * 5", '* needs a number'],
    ["'a' + missing", 'Cannot join text and null'],
    ['missing + 1', 'not null'],
    ['1 / 0', 'Division by zero'],
    ['0 % 0', 'Division by zero'],
    ['1 && true', 'true or false'],
    ['missing ? 1 : 2', 'true or false'],
    ["day > 'soon'", 'Cannot compare a date'],
    ['day + 1', 'not a date'],
  ])('fails on %s', (source, text) => {
    expect(() => run(source)).toThrow(fault('EVALUATION', text));
  });

  it('tells which fields changed, also on create', () => {
    const TriggerParams = { status: 'PAID', tags: ['a'], note: null };
    const source = "[changed('status'), changed('tags'), changed('note')]";
    expect(run(source, { TriggerParams, Previous: { status: 'NEW', tags: ['a'] } })).toEqual([true, false, false]);
    expect(run(source, { TriggerParams, Previous: null })).toEqual([true, true, false]);
  });

  it.each([
    'constructor',
    'globalThis',
    'process.env',
    'this',
    'order.__proto__',
    "order['con' + 'structor']",
    'order.lines.length',
    'order.lines.map',
    'order.code.length',
    'id.big',
    'day.epochDay',
    'map([at], x => x.toInstant)[0]',
    "seq.get(order, 'toString')",
  ])('reads only data in %s', (source) => {
    expect(run(source)).toBeNull();
  });

  it.each(['{__proto__: 1}', "seq.put({}, '__proto__', 1)", "seq.add_all({}, seq.map('__proto__', 1))"])(
    'keeps __proto__ an ordinary key in %s',
    (source) => {
      expect(JSON.stringify(run(source))).toBe('{"__proto__":1}');
    },
  );
});

describe('compiling', () => {
  it('lists references after resolving names', () => {
    const resolveName = (name: string) => (name === '101' ? ['customer'] : ['root', name]);
    const source = "a.b['c'][0].d + #101.x + sum(xs, l => l.qty * rate[k]) + a.b.c + (changed('f') ? now() : 0)";
    expect(compileExpression(source, { resolveName }).references.map((path) => path.join('.'))).toEqual([
      'root.a.b.c',
      'customer.x',
      'root.xs',
      'root.rate',
      'root.k',
      'TriggerParams.f',
      'Previous.f',
      'NOW',
    ]);
  });

  it('knows a path', () => {
    const isPath = (source: string) => compileExpression(source).isPath;
    expect(['a', "a.b['c'][0]", '#101', '101.id'].filter((source) => !isPath(source))).toEqual([]);
    expect(['101', 'true', 'a + 1', 'a[i]', 'first(a).b', 'ChronoUnit.DAYS'].filter(isPath)).toEqual([]);
  });

  it.each([
    ['a and b', '&&'],
    ['a OR b', '||'],
    ['not a', '!x'],
    ['a = 1', 'no assignment'],
    ['a === 1', '== or !='],
    ['a <> 1', '!='],
    ['a & 1', 'bitwise'],
    ['a << 1', 'bitwise'],
    ['let a = 1', 'no assignment'],
    ['if (a) { 1 }', '? a : b'],
    ['for x in xs { }', 'no loops'],
    ['a; b', 'one expression'],
    ['{{ a }}', 'without {{ }}'],
    ['@qty - 1', 'TriggerParams.qty'],
    ['x => x', 'takes one'],
    ['map(xs, 1)', 'x => x.amount'],
    ['a[0].trim()', 'no methods'],
    ['round()', 'a number'],
    ['changed(f)', "changed('status')"],
    ['a =~ /(?=x)/', 'RE2'],
    ["today('Mars/Base')", 'Europe/Paris'],
    ["date_to_string(d, 'YYYY')", 'yyyy'],
    ['LocalDate.plusDay(d, 1)', 'LocalDate.plusDays'],
    ['name.trim()', 'string.trim'],
    ['rond(1)', 'round'],
    ['len(a)', 'count'],
    ["eval('1')", 'never evaluated'],
    ['rand()', 'same result'],
    ['seq.gt(1)', 'lambda'],
  ])('refuses %s with a hint', (source, hint) => {
    expect(() => compileExpression(source)).toThrow(
      expect.objectContaining({ hint: expect.stringContaining(hint) }) as Error,
    );
  });

  it.each(['', 'a b', 'max(1 2)', '[1,,2]', '()', '(1, 2)', "'a", 'a.', '1x', '1.2.3', 'a ? 1', '{a}', 'a in'])(
    'refuses the syntax of %j',
    (source) => {
      expect(() => compileExpression(source)).toThrow(fault('SYNTAX', ''));
    },
  );

  it("leaves the application's jsep as it was", () => {
    compileExpression('a in b');
    expect(jsep('a & b').type).toBe('BinaryExpression');
    expect(jsep('a in b').type).toBe('Compound');
  });

  it('throws nothing but ExpressionError', () => {
    const token = fc.constantFrom(
      ...`order id day x 1 0.5 1e999 #101 @a null ' " 'a' /a/ ( ) [ ] { } , . ?. ? : ?? + - * ** / % ! == =~ < in && => \\ map( sum( lambda(x)-> end`.split(
        ' ',
      ),
      ' ',
    );
    const source = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.array(token).map((tokens) => tokens.join('')),
    );
    const property = fc.property(source, (text) => {
      try {
        expect(run(text)).toBeDefined();
      } catch (error) {
        if (!(error instanceof ExpressionError)) throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });
});

describe('limits', () => {
  it.each([
    ['source', `'${'a'.repeat(20_000)}'`, 'longer than'],
    ['brackets', '('.repeat(5000), 'nested'],
    ['signs', `${'-'.repeat(5000)}1`, 'nested'],
    ['conditionals', `${'a?b:'.repeat(4000)}c`, 'nested'],
    ['chains', `${'a+'.repeat(9000)}a`, 'chains'],
    ['digits', '1e999 * 10', 'digits'],
    ['powers', '9 ** 999999', 'digits'],
    ['lists', 'range(0, 1e12)', 'items'],
    ['text growth', "reduce(range(0, 99), a => a + a, 'x')", 'longer than'],
    ['list growth', 'reduce(range(0, 99), a => concat(a, a), [1])', 'items'],
    ['steps', 'map(range(0, 9999), a => count(string.padEnd(str(a), 1e6)))', 'steps'],
    ['shared items', "reduce(range(0, 90), a => [a, a], string.padEnd('', 1e6))", 'steps'],
    ['printing shared items', "count(str(reduce(range(0, 90), a => [a, a], string.padEnd('', 1e6))))", 'steps'],
    ['value depth', 'reduce(range(0, 99999), a => [a], [])', 'nested'],
  ])('bounds %s', (_name, source, text) => {
    expect(() => run(source)).toThrow(fault('LIMIT', text));
    expect(run('sum([1, 2])')).toBe(3);
  });

  it('leaves room for a full page of rows', () => {
    const rows = Array.from({ length: 10_000 }, (_, id) => ({ id, price: 0.07, day: scope.day! }));
    const source =
      'sum(sort_by(distinct(rows), r => -r.id), r => round(r.price / 3 * LocalDate.getMonthValue(r.day), 2))';
    expect(run(source, { rows })).toBe(700);
  });

  it('matches patterns in linear time', () => {
    expect(run('text =~ /(a+)+b/', { text: 'a'.repeat(20_000) })).toBe(false);
  });
});
