import { quote, syntaxError } from './errors.js';
import { contains, type Node } from './syntax/ast.js';
import { parse } from './syntax/parser.js';

const OPERATORS = ['+', '-', '*', '/', '??'] as const;

/** Arithmetic on a row's own columns, which the database computes. */
export type ColumnFormula =
  | { kind: 'column'; name: string }
  | { kind: 'value'; source: string }
  | { kind: 'binary'; operator: (typeof OPERATORS)[number]; left: ColumnFormula; right: ColumnFormula };

/** Undefined when `source` names no `@column`. */
export function parseColumnFormula(source: string): ColumnFormula | undefined {
  if (!source.includes('@')) return undefined;
  const root = parse(source);
  return contains(root, 'Column') ? toFormula(root, source) : undefined;
}

function toFormula(node: Node, source: string): ColumnFormula {
  if (node.type === 'Column') return { kind: 'column', name: node.name };
  if (!contains(node, 'Column')) return { kind: 'value', source: source.slice(startOf(node), endOf(node)).trim() };
  if (node.type === 'UnaryExpression' && node.operator === '-') {
    const right = toFormula(node.argument, source);
    return { kind: 'binary', operator: '-', left: { kind: 'value', source: '0' }, right };
  }
  if (node.type === 'BinaryExpression') {
    const operator = OPERATORS.find((known) => known === node.operator);
    if (operator) {
      return { kind: 'binary', operator, left: toFormula(node.left, source), right: toFormula(node.right, source) };
    }
  }
  throw syntaxError(
    `A column can be used only with + - * / and ??, unlike in ${quote(source)}`,
    'For anything else, read the row with a GetData node and compute with its fields.',
  );
}

// Only the binary nodes that jsep builds lack a span, and their operands have one.
function startOf(node: Node): number | undefined {
  return !node.span && node.type === 'BinaryExpression' ? startOf(node.left) : node.span?.[0];
}

function endOf(node: Node): number | undefined {
  return !node.span && node.type === 'BinaryExpression' ? endOf(node.right) : node.span?.[1];
}
