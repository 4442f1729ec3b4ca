import { dottedName, type Node, type NodeOf } from '../syntax/ast.js';

/** No source can spell this name, so it hides none of the author's. */
const ITEM = '<item>';

const COMPARISONS = new Map(
  Object.entries({ 'seq.eq': '==', 'seq.neq': '!=', 'seq.gt': '>', 'seq.ge': '>=', 'seq.lt': '<', 'seq.le': '<=' }),
);
const NULL_TESTS = new Map(Object.entries({ 'seq.nil': '==', 'seq.exists': '!=' }));
const CONNECTIVES = new Map(Object.entries({ 'seq.and': '&&', 'seq.or': '||' }));

const item: Node = { type: 'Identifier', name: ITEM };
const binary = (operator: string, left: Node, right: Node): Node => ({
  type: 'BinaryExpression',
  operator,
  left,
  right,
});

/** Rewrites one of Softa's predicate builders as the lambda it stands for: `seq.gt(3)` is `x => x > 3`. */
export function expandPredicate(node: Node): NodeOf<'Lambda'> | undefined {
  const body = bodyOf(node);
  return body && { type: 'Lambda', parameters: [ITEM], body };
}

function bodyOf(node: Node): Node | undefined {
  if (node.type !== 'CallExpression') return undefined;
  const name = dottedName(node.callee) ?? '';
  const args = node.arguments;

  const comparison = COMPARISONS.get(name);
  if (comparison && args.length === 1) return binary(comparison, item, args[0]!);
  // `seq.gt(3, 'qty')` tests that property of each item.
  if (comparison && args.length === 2)
    return binary(comparison, { type: 'MemberExpression', computed: true, object: item, property: args[1]! }, args[0]!);
  const nullTest = NULL_TESTS.get(name);
  if (nullTest && args.length === 0) return binary(nullTest, item, { type: 'Literal', value: null });

  const connective = CONNECTIVES.get(name);
  if (!connective || args.length === 0) return undefined;
  const bodies = args.map(bodyOf);
  return bodies.every((body) => body !== undefined) ? join(connective, bodies) : undefined;
}

/** Joins by halves, which keeps the tree within the height that the parser has checked. */
function join(operator: string, nodes: Node[]): Node {
  const middle = nodes.length >> 1;
  if (middle === 0) return nodes[0]!;
  return binary(operator, join(operator, nodes.slice(0, middle)), join(operator, nodes.slice(middle)));
}
