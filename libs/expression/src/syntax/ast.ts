import type { Value } from '../values/value.js';

/** jsep's nodes, and those that our parser adds. */
export type Node = (
  | { type: 'Literal'; value: Value }
  | { type: 'Identifier'; name: string }
  | { type: 'Column'; name: string }
  | { type: 'MemberExpression'; object: Node; property: Node; computed: boolean }
  | { type: 'CallExpression'; callee: Node; arguments: Node[] }
  | { type: 'UnaryExpression'; operator: string; argument: Node }
  | { type: 'BinaryExpression'; operator: string; left: Node; right: Node }
  | { type: 'ConditionalExpression'; test: Node; consequent: Node; alternate: Node }
  | { type: 'ArrayExpression'; elements: Node[] }
  | { type: 'ObjectExpression'; entries: { key: Node; value: Node }[] }
  | { type: 'Lambda'; parameters: string[]; body: Node }
) & {
  /** Where an operand lies in the source, with its parentheses. */
  span?: readonly [start: number, end: number];
};

export type NodeOf<T extends Node['type']> = Extract<Node, { type: T }>;

export function childrenOf(node: Node): Node[] {
  switch (node.type) {
    case 'Literal':
    case 'Identifier':
    case 'Column':
      return [];
    case 'MemberExpression':
      return [node.object, node.property];
    case 'CallExpression':
      return [node.callee, ...node.arguments];
    case 'UnaryExpression':
      return [node.argument];
    case 'BinaryExpression':
      return [node.left, node.right];
    case 'ConditionalExpression':
      return [node.test, node.consequent, node.alternate];
    case 'ArrayExpression':
      return node.elements;
    case 'ObjectExpression':
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case 'Lambda':
      return [node.body];
  }
}

export function contains(node: Node, type: Node['type']): boolean {
  return node.type === type || childrenOf(node).some((child) => contains(child, type));
}

/** A measure of the work in one evaluation: the nodes, and the length of their text. */
export function sizeOf(node: Node): number {
  if (node.type === 'Literal' && typeof node.value === 'string') return 1 + (node.value.length >> 2);
  return childrenOf(node).reduce((size, child) => size + sizeOf(child), 1);
}

/** `a.b.c` as text, if the node is nothing more. */
export function dottedName(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type !== 'MemberExpression' || node.computed) return undefined;
  const owner = dottedName(node.object);
  return owner && `${owner}.${dottedName(node.property)}`;
}
