// What to write in place of syntax that Softa or JavaScript has and we leave out.
const BITWISE = 'There are no bitwise operators. Use &&, || and ! for logic, ** for powers, and / or % for bits.';
const BRANCH = 'There are no statements. Write condition ? a : b.';
const LOOP = 'There are no loops. Use map, filter, reduce or sum with a lambda: sum(lines, l => l.amount).';
const ASSIGNMENT = 'There is no assignment. Compare with ==, and keep a value with a ComputeData node.';
export const ONE_EXPRESSION = 'Write one expression; its value is the result.';

const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^=>|^->/, 'A lambda is written x => x.amount, as an argument of a function such as map.'],
  [/^=|^let\b/, ASSIGNMENT],
  [/^[&|^~]/, BITWISE],
  [/^and\b/i, 'Write && for and.'],
  [/^or\b/i, 'Write || for or.'],
  [/^not\b/i, 'Write !x for not, and !(x in list) for not in.'],
  [/^(?:if|elsif|else)\b/, BRANCH],
  [/^(?:for|while|break|continue)\b/, LOOP],
  [/^(?:;|(?:return|fn|new|use|try|throw)\b)/, ONE_EXPRESSION],
  [/^##/, "There are no comments. Use the node's description."],
  [/^\$\d/, 'Groups of a pattern are not variables. Write string.match(text, pattern)[1].'],
  [/^\{\{/, 'Write the expression without {{ }} here.'],
];

// The parser stops inside these, having taken their beginning for an operator that we do have.
const OPERATOR_HINTS: readonly (readonly [RegExp, string])[] = [
  [/[=!]==$/, 'Write == or !=; they never convert between types.'],
  [/<>$/, 'Write != for not equal.'],
  [/(?:<<|>>)$/, BITWISE],
  [/,\s*[-+*/]\s*,?$/, 'An operator is not a function. Write a lambda: (a, b) => a + b.'],
];

/** A hint for the place in `source` where the parser cannot go on. */
export function hintFor(source: string, index: number): string | undefined {
  const [read, rest] = [source.slice(0, index + 1), source.slice(index)];
  const entry = OPERATOR_HINTS.find(([end]) => end.test(read)) ?? HINTS.find(([start]) => start.test(rest));
  return entry?.[1];
}
