import jsep from 'jsep';
import type { Node } from './ast.js';

/** The part of jsep's parser class that we build on. Its own typings leave the class out. */
interface JsepParser {
  readonly expr: string;
  readonly char: string;
  index: number;
  gobbleSpaces(): void;
  gobbleExpression(): Node;
  gobbleBinaryExpression(): Node;
  gobbleToken(): Node;
  gobbleTokenProperty(node: Node): Node;
  gobbleIdentifier(): Node & { name: string };
  gobbleArguments(closingCode: number): Node[];
  runHook(name: string, node?: Node): Node | undefined;
  throwError(message: string): never;
}

interface JsepClass {
  new (source: string): JsepParser;
  binary_ops: Record<string, number>;
  max_binop_len: number;
  right_associative: Set<string>;
}

export const { Jsep } = jsep as unknown as { Jsep: JsepClass };

/** Runs `parse` with our operators. jsep keeps them in statics, which the host application may rely on too. */
export function withOperators<T>(precedence: Record<string, number>, parse: () => T): T {
  const { binary_ops, max_binop_len, right_associative } = Jsep;
  Object.assign(Jsep, { binary_ops: precedence, max_binop_len: 3, right_associative: new Set() });
  try {
    return parse();
  } finally {
    Object.assign(Jsep, { binary_ops, max_binop_len, right_associative });
  }
}
