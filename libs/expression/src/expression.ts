import { Compiler } from './compiler/compiler.js';
import type { Closure } from './compiler/paths.js';
import { metered } from './limits.js';
import { contains, type Node } from './syntax/ast.js';
import { parse } from './syntax/parser.js';
import { weigh, type Value, type ValueObject } from './values/value.js';

export interface ExpressionOptions {
  /** Maps a root name to its path in the scope. The default is `[name]`. Lambda parameters are not asked about. */
  resolveName?: (name: string) => readonly string[];
}

export interface Expression {
  source: string;
  evaluate: (scope: ValueObject) => Value;
  /** Every path of the scope that is read, as far as it is known before running. */
  references: readonly (readonly string[])[];
  /** Whether the expression is only a path, such as `order.lines[0].sku`. */
  isPath: boolean;
}

export function compileExpression(source: string, options: ExpressionOptions = {}): Expression {
  const root = parse(source);
  const compiler = new Compiler(options.resolveName ?? ((name) => [name]));
  let evaluate = compiler.compile(root);
  if (contains(root, 'Lambda')) evaluate = weighed(evaluate);
  if (compiler.needsMeter) evaluate = metered(evaluate);
  const { references } = compiler;
  return { source, evaluate, references, isPath: references.length > 0 && isPath(root) };
}

function weighed(evaluate: Closure): Closure {
  return (scope) => {
    const result = evaluate(scope);
    weigh(result);
    return result;
  };
}

function isPath(node: Node): boolean {
  if (node.type !== 'MemberExpression') return node.type === 'Identifier';
  return (!node.computed || node.property.type === 'Literal') && isPath(node.object);
}
