import fc from 'fast-check';
import {
  compare,
  convert,
  DateTime,
  deserialize,
  equals,
  fromJs,
  getPath,
  isObject,
  LocalDate,
  LocalTime,
  nearest,
  parseJson,
  parseNumeric,
  serialize,
  stringifyJson,
  toText,
  type Value,
  type ValueType,
} from '../index.js';

const LONG = parseNumeric('9223372036854775807')!;
const options = { seed: 1, numRuns: 1000 };

const text = fc.oneof(
  fc.string(),
  fc.constantFrom('__proto__', 'toJSON', '$date', '$$date', '$', '"$', '2025-01-01', ':12345678901234567890', '\\'),
);
const jsonLeaf = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  text,
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(fromJs),
  fc.tuple(fc.bigInt(), fc.nat(90)).map(([whole, places]) => parseNumeric(`${whole}e-${places}`)!),
);
const temporal = fc.oneof(
  fc.integer({ min: -719_162, max: 2_932_896 }).map((day) => new LocalDate(day)),
  fc.integer({ min: 0, max: 86_400e6 }).map((micros) => new LocalTime(micros)),
  fc.tuple(fc.integer({ min: -6e13, max: 2e14 }), fc.nat(999), fc.boolean()).map((parts) => new DateTime(...parts)),
);

function valuesOf(leaf: fc.Arbitrary<Value>, depth = 3): fc.Arbitrary<Value> {
  if (depth === 0) return leaf;
  const inner = valuesOf(leaf, depth - 1);
  const entries = fc.array(fc.tuple(text, inner), { maxLength: 4 });
  return fc.oneof(leaf, fc.array(inner, { maxLength: 4 }), entries.map(Object.fromEntries));
}

describe('JSON', () => {
  it('round-trips with every digit', () => {
    const property = fc.property(valuesOf(jsonLeaf), (value) => {
      expect(parseJson(stringifyJson(value))).toEqual(value);
    });
    fc.assert(property, options);
  });

  it('writes long numbers bare for columns and quoted for replies', () => {
    const value = parseJson('{"id": 9223372036854775807, "n": 1.50000000000000000, "e": 1E2}');
    expect(stringifyJson(value)).toBe('{"id":9223372036854775807,"n":1.5,"e":100}');
    expect(JSON.stringify(value)).toBe('{"id":"9223372036854775807","n":1.5,"e":100}');
  });

  it('refuses bad and deep input', () => {
    const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
    expect(() => parseJson('{12345678901234567890: 1}')).toThrow(expect.objectContaining({ code: 'SYNTAX' }) as Error);
    expect(parseJson(nested(100))).toHaveLength(1);
    expect(() => parseJson(nested(101))).toThrow('nested more than 100');
    expect(() => parseJson(nested(100_000))).toThrow('nested more than 100');
  });
});

describe('serialize', () => {
  it('round-trips every value with its type', () => {
    const property = fc.property(valuesOf(fc.oneof(jsonLeaf, temporal)), (value) => {
      expect(deserialize(serialize(value))).toEqual(value);
    });
    fc.assert(property, options);
  });

  it('keeps the stored format', () => {
    const value = [LONG, LocalDate.parse('2025-01-02')!, new LocalTime(0), DateTime.fromEpochMs(1), { $date: 1 }];
    expect(serialize(value)).toBe(
      '[{"$decimal":"9223372036854775807"},{"$date":"2025-01-02"},{"$time":"00:00:00"},' +
        '{"$datetime":"1970-01-01T00:00:00.001Z"},{"$$date":1}]',
    );
  });
});

describe('dates', () => {
  it.each([
    ['2025-01-02T03:04', '2025-01-02 03:04:00'],
    ['0001-01-01 00:00:00.000001', '0001-01-01 00:00:00.000001'],
    ['2025-01-02T03:04:05.5+05:30', '2025-01-01T21:34:05.500Z'],
    ['2025-01-02 03:04:05-08', '2025-01-02T11:04:05Z'],
    ['1890-01-01T00:00:00+00:09:21', '1889-12-31T23:50:39Z'],
    ['2025-02-29 00:00:00', undefined],
    ['2025-01-02 24:00:00', undefined],
    ['2025-01-02', undefined],
  ])('reads %s', (source, printed) => {
    expect(DateTime.parse(source)?.toString()).toBe(printed);
  });

  it("reads wall-clock values in the process's zone", () => {
    const wall = DateTime.parse('2025-07-01 12:00:00')!;
    const instant = DateTime.fromEpochMs(new Date(2025, 6, 1, 12).getTime());
    expect([wall.toInstant(), instant.toWallClock()]).toEqual([instant, wall]);
    expect([equals(wall, instant), compare(instant.toDate(), instant)]).toEqual([true, -1]);
  });
});

describe('convert', () => {
  it.each<[Value, ValueType, number | undefined, string]>([
    [null, 'Long', undefined, '0'],
    [null, 'Boolean', undefined, 'false'],
    [null, 'Date', undefined, ''],
    [-2.9, 'Integer', undefined, '-2'],
    ['9223372036854775807.9', 'Long', undefined, '9223372036854775807'],
    [1.005, 'Double', undefined, '1.01'],
    [1.005, 'BigDecimal', undefined, '1.005'],
    ['1.005', 'BigDecimal', 2, '1.01'],
    ['2025-01-02 03:04:05', 'Date', undefined, '2025-01-02'],
    ['2025-01-02', 'DateTime', undefined, '2025-01-02 00:00:00'],
  ])('turns %j into %s', (value, type, scale, printed) => {
    expect(toText(convert(value, type, scale))).toBe(printed);
  });

  it.each<[Value, ValueType]>([
    [2 ** 31, 'Integer'],
    ['9223372036854775808', 'Long'],
    ['', 'Double'],
    ['yes', 'Boolean'],
    ['10:00', 'Date'],
  ])('refuses %j as %s', (value, type) => {
    expect(() => convert(value, type)).toThrow('Cannot convert');
  });
});

describe('fromJs', () => {
  it('reads application values', () => {
    class Order {
      id = 9223372036854775807n;
      at = new Date(5);
      gone = undefined;
      tags = [undefined, { toJSON: () => 'x' }, LONG];
    }
    expect(fromJs(new Order())).toStrictEqual({ id: LONG, at: DateTime.fromEpochMs(5), tags: [null, 'x', LONG] });
  });

  it('says what it cannot read, and where', () => {
    const cycle: unknown[] = [];
    cycle.push(cycle);
    expect(() => fromJs({ a: [NaN] })).toThrow('Cannot use NaN as a value (at a.0)');
    expect(() => fromJs(() => 1)).toThrow('a function');
    expect(() => fromJs(cycle)).toThrow('circular');
  });
});

describe('helpers', () => {
  it('knows plain objects of any realm', () => {
    expect([{}, Object.create(null), structuredClone({})].every(isObject)).toBe(true);
    expect([[], null, LONG, new Date()].some(isObject)).toBe(false);
  });

  it('follows own keys only', () => {
    const paths = [['a', '0'], ['a', 'length'], ['constructor'], ['b', 'c']];
    expect(paths.map((path) => getPath({ a: [7] }, path))).toEqual([7, null, null, null]);
  });

  it('suggests only a close name', () => {
    const suggestions = ['STAUTS', 'totl', 'zebra'].map((word) => nearest(word, ['status', 'total']));
    expect(suggestions).toEqual(['status', 'total', undefined]);
  });
});
