import { evaluationError, limitError } from '../errors.js';
import { LIMITS, spend } from '../limits.js';
import { Big, Decimal, fromBig, fromDouble, isInteger, placesOf, POWERS_OF_TEN, toBig, toDouble } from './decimal.js';
import type { Numeric, RoundingMode } from './decimal.js';

// The fast paths count in whole units of 10^-places. Below 10^15 such a count is exact in a double, and dividing it
// by an exact power of ten gives the double that prints as that very decimal. `|| 0` turns -0 into 0.
const MAX_UNITS = 1e15;
const MAX_FAST_PLACES = 10;

const QUOTIENT_DIGITS = 16;
/** What a power too long to keep whole is rounded to. */
const INEXACT_DIGITS = 34;

/** The decimal places that `x` prints with, or -1 if it is too long for the fast paths. */
function fastPlaces(x: number): number {
  if (Number.isInteger(x)) return Math.abs(x) < MAX_UNITS ? 0 : -1;
  for (let places = 1, factor = 10; places <= MAX_FAST_PLACES; places++, factor *= 10) {
    const units = Math.round(x * factor);
    if (units / factor === x) return Math.abs(units) < MAX_UNITS ? places : -1;
  }
  return -1;
}

function fastSum(a: number, b: number): number | undefined {
  const placesA = fastPlaces(a);
  const placesB = fastPlaces(b);
  if (placesA < 0 || placesB < 0) return undefined;
  const factor = POWERS_OF_TEN[Math.max(placesA, placesB)]!;
  const unitsA = Math.round(a * factor);
  const unitsB = Math.round(b * factor);
  return Math.abs(unitsA) + Math.abs(unitsB) < MAX_UNITS ? (unitsA + unitsB) / factor || 0 : undefined;
}

function fastProduct(a: number, b: number): number | undefined {
  const placesA = fastPlaces(a);
  const placesB = fastPlaces(b);
  if (placesA < 0 || placesB < 0) return undefined;
  const units = Math.round(a * POWERS_OF_TEN[placesA]!) * Math.round(b * POWERS_OF_TEN[placesB]!);
  return Math.abs(units) < MAX_UNITS ? units / POWERS_OF_TEN[placesA + placesB]! || 0 : undefined;
}

/** Reads an operand of a slow path, and charges for its length. */
function operand(value: Numeric): Big {
  const big = toBig(value);
  spend(5 + ((big.c.length + Math.abs(big.e)) >> 2));
  return big;
}

function times(a: Big, b: Big): Big {
  spend((a.c.length * b.c.length) >> 3);
  return a.times(b);
}

export function add(a: Numeric, b: Numeric): Numeric {
  const fast = typeof a === 'number' && typeof b === 'number' ? fastSum(a, b) : undefined;
  return fast ?? fromBig(operand(a).plus(operand(b)));
}

export function subtract(a: Numeric, b: Numeric): Numeric {
  const fast = typeof a === 'number' && typeof b === 'number' ? fastSum(a, -b) : undefined;
  return fast ?? fromBig(operand(a).minus(operand(b)));
}

export function multiply(a: Numeric, b: Numeric): Numeric {
  const fast = typeof a === 'number' && typeof b === 'number' ? fastProduct(a, b) : undefined;
  return fast ?? fromBig(times(operand(a), operand(b)));
}

export function negate(value: Numeric): Numeric {
  return typeof value === 'number' ? 0 - value : new Decimal(value.big.neg());
}

/** Exact when the quotient terminates; otherwise at least 16 significant digits and 16 decimal places. */
export function divide(a: Numeric, b: Numeric): Numeric {
  if (typeof a === 'number' && typeof b === 'number' && b !== 0) {
    const guess = a / b;
    if (fastProduct(guess, b) === a) return guess || 0;
  }
  return fromBig(quotient(operand(a), divisor(b)));
}

function divisor(value: Numeric): Big {
  const big = operand(value);
  if (big.c[0] === 0) throw evaluationError('Division by zero');
  return big;
}

// BigInt divides far faster than big.js, and its remainder tells whether the quotient terminates.
function quotient(a: Big, b: Big): Big {
  spend(20);
  const [digitsA, digitsB] = [a.c.join(''), b.c.join('')];
  const [top, bottom] = [BigInt(digitsA), BigInt(digitsB)];
  const sign = a.s === b.s ? '' : '-';
  const shift = placesOf(a) - placesOf(b);

  // A divisor of n digits has fewer than 4n factors of 2 or 5, so a terminating quotient ends within 4n more places.
  const extra = 4 * digitsB.length;
  const widened = top * 10n ** BigInt(extra);
  if (widened % bottom === 0n) return new Big(`${sign}${widened / bottom}e${-(shift + extra)}`);

  const exponent = a.e - b.e - (digitsA < digitsB ? 1 : 0);
  const places = Math.max(QUOTIENT_DIGITS, QUOTIENT_DIGITS - 1 - exponent);
  const scale = 10n ** BigInt(Math.abs(places - shift));
  const [numerator, denominator] = places >= shift ? [top * scale, bottom] : [top, bottom * scale];
  // A quotient that never ends is never a tie, so rounding to the nearest is rounding half-even.
  return new Big(`${sign}${(2n * numerator + denominator) / (2n * denominator)}e${-places}`);
}

/** Takes the sign of `a`. */
export function remainder(a: Numeric, b: Numeric): Numeric {
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b) && b !== 0) return (a as number) % (b as number) || 0;
  const [top, bottom] = [operand(a), divisor(b)];
  const places = Math.max(placesOf(top), placesOf(bottom));
  return fromBig(new Big(`${unitsOf(top, places) % unitsOf(bottom, places)}e${-places}`));
}

function unitsOf(big: Big, places: number): bigint {
  return BigInt(big.s) * BigInt(big.c.join('')) * 10n ** BigInt(places - placesOf(big));
}

export function power(base: Numeric, exponent: Numeric): Numeric {
  if (!isInteger(exponent)) return approximate('The power', toDouble(base) ** toDouble(exponent));
  const count = Math.abs(toDouble(exponent));
  if (count > 1_000_000) throw limitError('The exponent is larger than 1000000');

  // Compound interest over 360 months has thousands of digits; rounding serves better than refusing.
  let square = operand(base);
  const isExact = placesOf(square) <= 0 || Math.max(square.c.length, placesOf(square)) * count <= LIMITS.digits;
  const shorten = (big: Big) => {
    if (Math.abs(big.e) > LIMITS.digits) throw limitError(`The power has more than ${LIMITS.digits} digits`);
    return isExact ? big : big.prec(2 * INEXACT_DIGITS, Big.roundHalfEven);
  };
  let product = new Big(1);
  for (let rest = count; rest > 0; rest >>= 1) {
    if (rest & 1) product = shorten(times(product, square));
    if (rest > 1) square = shorten(times(square, square));
  }
  const result = fromBig(isExact ? product : product.prec(INEXACT_DIGITS, Big.roundHalfEven));
  return toDouble(exponent) < 0 ? divide(1, result) : result;
}

/** Takes the result of a floating-point function, which may have left the real numbers. */
export function approximate(what: string, double: number): Numeric {
  if (!Number.isFinite(double)) throw evaluationError(`${what} is not a finite number`);
  return fromDouble(double);
}

/** Negative `places` round to tens, hundreds and so on. Half-up takes a tie away from zero. */
export function round(value: Numeric, places: number, mode: RoundingMode = 'half-up'): Numeric {
  if (!Number.isInteger(places)) throw evaluationError(`Cannot round to ${places} places`);
  if (Math.abs(places) > LIMITS.digits) throw limitError(`Cannot round to more than ${LIMITS.digits} places`);

  const has = typeof value === 'number' && places >= 0 ? fastPlaces(value) : -1;
  if (typeof value === 'number' && has >= 0) {
    if (has <= places) return value;
    const units = Math.round(Math.abs(value) * POWERS_OF_TEN[has]!);
    const step = POWERS_OF_TEN[has - places]!;
    const rest = units % step;
    const isAway = mode === 'half-up' ? 2 * rest >= step : rest > 0 && roundsAway(mode, value < 0);
    return (Math.sign(value) * ((units - rest) / step + (isAway ? 1 : 0))) / POWERS_OF_TEN[places]! || 0;
  }
  const big = operand(value);
  if (big.c[0] === 0) return 0;
  const direction = roundsAway(mode, big.s < 0) ? Big.roundUp : Big.roundDown;
  return fromBig(big.round(places, mode === 'half-up' ? Big.roundHalfUp : direction));
}

function roundsAway(mode: RoundingMode, isNegative: boolean): boolean {
  return mode === (isNegative ? 'floor' : 'ceiling');
}
