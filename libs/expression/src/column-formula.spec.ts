import { parseColumnFormula, type ColumnFormula } from './index.js';

function show(formula: ColumnFormula): string {
  if (formula.kind === 'column') return formula.name;
  if (formula.kind === 'value') return `<${formula.source}>`;
  return `(${show(formula.left)} ${formula.operator} ${show(formula.right)})`;
}

describe('parseColumnFormula', () => {
  it.each([
    ['@qty', 'qty'],
    ['@qty - TriggerParams.n * 2', '(qty - <TriggerParams.n * 2>)'],
    ['(a + 1) * -2 / #101.n + @qty', '(<(a + 1) * -2 / #101.n> + qty)'],
    ['(@qty ?? 0) + (a ? 1 : 2)', '((qty ?? <0>) + <(a ? 1 : 2)>)'],
    ['-@a * 2 ** n', '((<0> - a) * <2 ** n>)'],
  ])('splits %s', (source, expected) => {
    expect(show(parseColumnFormula(source)!)).toBe(expected);
  });

  it.each(['a + 1', "'ada@example.com'"])('finds no column in %s', (source) => {
    expect(parseColumnFormula(source)).toBeUndefined();
  });

  it.each(['round(@a)', '@a % 2', '@a > 1 ? 1 : 0', '@parent.id'])('refuses %s', (source) => {
    expect(() => parseColumnFormula(source)).toThrow('only with + - * / and ??');
  });
});
