import { distance } from 'fastest-levenshtein';

export type ExpressionErrorCode = 'SYNTAX' | 'UNKNOWN_FUNCTION' | 'EVALUATION' | 'LIMIT';

/** The only error this library throws. */
export class ExpressionError extends Error {
  override readonly name = 'ExpressionError';

  constructor(
    readonly code: ExpressionErrorCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export const syntaxError = (message: string, hint?: string) => new ExpressionError('SYNTAX', message, hint);
export const evaluationError = (message: string, hint?: string) => new ExpressionError('EVALUATION', message, hint);
export const limitError = (message: string, hint?: string) => new ExpressionError('LIMIT', message, hint);

/** Quotes text for a message, shortened because it may be a whole request body. */
export function quote(text: string): string {
  return `'${text.length > 60 ? `${text.slice(0, 60)}…` : text}'`;
}

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(Math.min(2, wanted.length - 1), Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) >= bestDistance) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}
