import fc from 'fast-check';
import { add, divide, multiply, remainder, round, subtract } from './arithmetic.js';
import { numericToText, parseNumeric, type Numeric } from './decimal.js';

// The reference: whole numbers of 10^-200.
const PLACES = 200;
const ONE = 10n ** BigInt(PLACES);
const abs = (x: bigint) => (x < 0n ? -x : x);

function units(value: Numeric): bigint {
  const [whole = '', fraction = ''] = numericToText(value).split('.');
  return BigInt(whole + fraction.padEnd(PLACES, '0'));
}

function expectExact(actual: Numeric, expected: bigint): void {
  expect(units(actual)).toBe(expected);
  const double = Number(numericToText(actual));
  const fitsDouble = Math.abs(double) <= Number.MAX_SAFE_INTEGER && units(double) === expected;
  expect(typeof actual === 'number').toBe(fitsDouble);
  expect(actual).not.toBe(-0);
}

const scaled = (digits: number, places: number) =>
  fc
    .tuple(fc.bigInt(-(10n ** BigInt(digits)), 10n ** BigInt(digits)), fc.nat(places))
    .map(([whole, shift]) => parseNumeric(`${whole}e-${shift}`)!);
const numeric = fc.oneof(
  scaled(2, 2),
  scaled(8, 6),
  scaled(15, 11),
  scaled(17, 17),
  scaled(25, 20),
  fc.double({ min: 1e-9, max: 1e15, noNaN: true }),
);
const options = { seed: 1, numRuns: 3000 };

describe('arithmetic', () => {
  it('adds, subtracts and multiplies exactly, in canonical form', () => {
    const property = fc.property(numeric, numeric, (a, b) => {
      expectExact(add(a, b), units(a) + units(b));
      expectExact(subtract(a, b), units(a) - units(b));
      expectExact(multiply(a, b), (units(a) * units(b)) / ONE);
      if (b !== 0) expectExact(remainder(a, b), units(a) % units(b));
    });
    fc.assert(property, options);
  });

  it('divides exactly, or to 16 digits and 16 places', () => {
    const property = fc.property(numeric, numeric, (a, b) => {
      fc.pre(b !== 0);
      const exact = (units(a) * ONE) / units(b);
      if (exact * units(b) === units(a) * ONE) return expectExact(divide(a, b), exact);
      const step = 10n ** BigInt(Math.min(PLACES - 16, String(abs(exact)).length - 16));
      expectExact(divide(a, b), ((abs(exact) + step / 2n) / step) * step * (exact < 0n ? -1n : 1n));
    });
    fc.assert(property, options);
  });

  it('rounds in every mode', () => {
    const property = fc.property(numeric, fc.integer({ min: -3, max: 12 }), (x, places) => {
      const step = 10n ** BigInt(PLACES - places);
      const rest = units(x) % step;
      const down = units(x) - rest;
      const away = down + (rest < 0n ? -step : step);
      expectExact(round(x, places, 'down'), down);
      expectExact(round(x, places, 'floor'), rest < 0n ? away : down);
      expectExact(round(x, places, 'ceiling'), rest > 0n ? away : down);
      expectExact(round(x, places), 2n * abs(rest) >= step ? away : down);
    });
    fc.assert(property, options);
  });
});

describe('parseNumeric', () => {
  it.each(['', ' 1', '1.', '1,5', '0x10', 'NaN', 'Infinity', '1e', '--1'])('does not read %j', (text) => {
    expect(parseNumeric(text)).toBeUndefined();
  });

  it.each(['1e1000', '1e-1001', `1e${'9'.repeat(400)}`, '1'.repeat(5000)])('refuses absurd size %#', (text) => {
    expect(() => parseNumeric(text)).toThrow(expect.objectContaining({ code: 'LIMIT' }) as Error);
  });
});
