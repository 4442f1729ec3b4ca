import { limitError } from './errors.js';

export const LIMITS = {
  sourceLength: 20_000,
  /** Brackets in an expression, and lists or objects in a value. */
  nesting: 100,
  /** Height of the syntax tree: `a + b + c` grows it without any bracket. */
  chain: 500,
  /** On each side of the decimal point. */
  digits: 1000,
  textLength: 10_000_000,
  listLength: 1_000_000,
  patternLength: 1000,
  steps: 10_000_000,
} as const;

// Evaluation is synchronous and never re-entered, so one counter serves the whole process.
let stepsLeft = Infinity;

/** Charges work to the running evaluation. Outside `metered` it is free. */
export function spend(steps: number): void {
  if ((stepsLeft -= steps) < 0) {
    throw limitError(
      `The expression takes more than ${LIMITS.steps} steps`,
      'Work on fewer items, or avoid searching one list inside a lambda over another.',
    );
  }
}

/** Text is handled many characters at a time, so it costs less than a list of the same length. */
export function spendOnText(text: string): void {
  spend(text.length >> 4);
}

export function metered<S, R>(run: (input: S) => R): (input: S) => R {
  return (input) => {
    stepsLeft = LIMITS.steps;
    try {
      return run(input);
    } finally {
      stepsLeft = Infinity;
    }
  };
}

export function checkTextLength(length: number): void {
  if (length > LIMITS.textLength) throw limitError(`The text would be longer than ${LIMITS.textLength} characters`);
}

export function checkListLength(length: number): void {
  if (length > LIMITS.listLength) throw limitError(`The list would have more than ${LIMITS.listLength} items`);
}

/** `depth` counts the lists and objects around the one being entered. */
export function checkNesting(depth: number, limit: number = LIMITS.nesting): void {
  if (depth >= limit) throw limitError(`The value is nested more than ${limit} levels deep`);
}
