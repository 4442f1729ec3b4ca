import { limitError, quote, syntaxError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { negate } from '../values/arithmetic.js';
import { isNumeric, parseNumeric } from '../values/decimal.js';
import type { Value } from '../values/value.js';
import { childrenOf, type Node } from './ast.js';
import { hintFor, ONE_EXPRESSION } from './hints.js';
import { Jsep, withOperators } from './jsep.js';

// `??` binds tighter than comparisons, so that `discount ?? 0 > 5` means what it seems to.
// `**` binds tighter than a sign, and so is read with the operand.
const PRECEDENCE = Object.fromEntries(
  [['||'], ['&&'], ['==', '!=', '=~'], ['<', '<=', '>', '>=', 'in'], ['??'], ['+', '-'], ['*', '/', '%']].flatMap(
    (operators, level) => operators.map((operator) => [operator, level + 1]),
  ),
);

const KEYWORDS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['nil', null],
]);

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const NAMES = String.raw`\(\s*(?:${NAME}\s*(?:,\s*${NAME}\s*)*)?\)`;
const sticky = (pattern: string) => new RegExp(pattern, 'uy');

const WORD = sticky(NAME);
const ARROW_HEAD = sticky(String.raw`(?:${NAME}|${NAMES})\s*=>`);
const LAMBDA_HEAD = sticky(String.raw`lambda\s*${NAMES}\s*->`);
const NODE_ID = /#\d+|\d+(?=\.[\p{L}_$]|\[)/uy;
const NUMBER = /0[xX][\da-fA-F]+|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?[MN]?/y;
const STATEMENT =
  /(?:(?:if|for|while|let|fn|new|use|return|throw|not)\s+[\w$'"(#!]|(?:if|while)\(|try\s*\{|\{\{|\$\d+\b)/y;
export const STRING = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/sy;
export const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/[ims]*/y;

/**
 * jsep reads operators and member chains. We read operands ourselves, because it rounds long numbers, forgives
 * missing commas, and takes plugins only for the whole process.
 */
class Parser extends Jsep {
  private depth = 0;

  parseAll(): Node {
    const node = this.gobbleExpression();
    if (this.index < this.expr.length) this.unexpected();
    return node;
  }

  override runHook(_name: string, node?: Node): Node | undefined {
    return node;
  }

  override throwError(message: string, hint?: string): never {
    throw syntaxError(`${message} at character ${this.index + 1} of ${quote(this.expr)}`, hint);
  }

  override gobbleExpression(): Node {
    this.gobbleSpaces();
    const arrow = this.take(ARROW_HEAD);
    if (arrow) return this.lambda(arrow);

    const test = this.gobbleBinaryExpression();
    if (!this.skip('?')) return test;
    return this.nested(() => {
      const consequent = this.gobbleExpression();
      this.expect(':');
      return { type: 'ConditionalExpression', test, consequent, alternate: this.gobbleExpression() };
    });
  }

  override gobbleToken(): Node {
    this.gobbleSpaces();
    const start = this.index;
    const node = this.nested(() => this.signed());
    node.span = [start, this.index];
    return node;
  }

  override gobbleIdentifier(): Node & { name: string } {
    return { type: 'Identifier', name: this.take(WORD) ?? this.unexpected('a name') };
  }

  override gobbleArguments(closingCode: number): Node[] {
    return this.separated(String.fromCharCode(closingCode), () => this.gobbleExpression());
  }

  private signed(): Node {
    const operator = this.char;
    if (this.skip('-') || this.skip('+') || this.skip('!')) {
      const argument = this.gobbleToken();
      const isNegativeLiteral = operator === '-' && argument.type === 'Literal';
      if (isNegativeLiteral && isNumeric(argument.value)) return literal(negate(argument.value));
      return { type: 'UnaryExpression', operator, argument };
    }
    const left = this.gobbleTokenProperty(this.operand());
    return this.skip('**') ? { type: 'BinaryExpression', operator: '**', left, right: this.gobbleToken() } : left;
  }

  private operand(): Node {
    if (this.peek(STATEMENT)) this.unexpected();
    if (this.char === "'" || this.char === '"') return this.string();
    if (this.char === '/') return this.regex();
    if (this.skip('[')) return { type: 'ArrayExpression', elements: this.gobbleArguments(']'.charCodeAt(0)) };
    if (this.skip('{')) return { type: 'ObjectExpression', entries: this.separated('}', () => this.entry()) };
    if (this.skip('@')) return { type: 'Column', name: this.gobbleIdentifier().name };
    if (this.skip('(')) return this.closedBy(')', this.gobbleExpression());

    const nodeId = this.take(NODE_ID);
    if (nodeId) return { type: 'Identifier', name: nodeId.replace('#', '') };
    // Softa writes `#a.xs[0].q` for a path that goes on after an index.
    if (this.skip('#')) return this.gobbleIdentifier();

    const number = this.take(NUMBER);
    if (number) return this.number(number);
    const head = this.take(LAMBDA_HEAD);
    if (head) return this.closedBy('end', this.lambda(head.slice('lambda'.length)));

    const name = this.take(WORD) ?? this.unexpected('a value');
    const keyword = KEYWORDS.get(name);
    return keyword === undefined ? { type: 'Identifier', name } : literal(keyword);
  }

  private number(text: string): Node {
    if (this.peek(WORD) || this.char === '.') this.unexpected();
    return literal(parseNumeric(/^0x/i.test(text) ? BigInt(text).toString() : text.replace(/[MN]$/, ''))!);
  }

  private string(): Node {
    const raw = this.take(STRING) ?? this.throwError('Unclosed quote');
    // An unknown escape keeps its backslash, so that '\d+' is the pattern it looks like.
    const unescape = (whole: string, code: string) => {
      if (code.length > 1) return String.fromCharCode(parseInt(code.slice(1), 16));
      return ESCAPES[code] ?? ('\\\'"'.includes(code) ? code : whole);
    };
    return literal(raw.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|.)/gs, unescape));
  }

  /** A pattern is text; the slashes only spare it the escapes. */
  private regex(): Node {
    const raw = this.take(REGEX) ?? this.unexpected('a value');
    const end = raw.lastIndexOf('/');
    const flags = raw.slice(end + 1);
    return literal((flags && `(?${flags})`) + raw.slice(1, end));
  }

  private entry(): { key: Node; value: Node } {
    let key: Node;
    if (this.skip('[')) key = this.closedBy(']', this.gobbleExpression());
    else if (this.peek(STRING)) key = this.string();
    else key = literal(this.take(WORD) ?? this.take(/\d+/y) ?? this.unexpected('a key'));
    if (!this.skip(':'))
      this.unexpected("':'", `An object is { key: value }, and there are no blocks. ${ONE_EXPRESSION}`);
    return { key, value: this.gobbleExpression() };
  }

  private lambda(head: string): Node {
    const parameters: string[] = head.match(new RegExp(NAME, 'gu')) ?? [];
    const misfit = parameters.find((name, index) => KEYWORDS.has(name) || parameters.indexOf(name) < index);
    if (misfit) this.throwError(`Cannot name a parameter ${misfit}`);
    return { type: 'Lambda', parameters, body: this.nested(() => this.gobbleExpression()) };
  }

  private separated<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.skip(closing)) {
      items.push(item());
      if (!this.skip(',')) return this.closedBy(closing, items);
    }
    return items;
  }

  private nested(parse: () => Node): Node {
    if (this.depth++ > LIMITS.nesting) {
      throw limitError(`The expression is nested more than ${LIMITS.nesting} levels deep`);
    }
    const node = parse();
    this.depth--;
    return node;
  }

  private peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.index;
    return pattern.exec(this.expr)?.[0];
  }

  private take(pattern: RegExp): string | undefined {
    const text = this.peek(pattern);
    this.index += text?.length ?? 0;
    return text;
  }

  private skip(text: string): boolean {
    this.gobbleSpaces();
    const isThere = this.expr.startsWith(text, this.index);
    if (isThere) this.index += text.length;
    return isThere;
  }

  private expect(text: string): void {
    if (!this.skip(text)) this.unexpected(`'${text}'`);
  }

  private closedBy<T>(text: string, content: T): T {
    this.expect(text);
    return content;
  }

  private unexpected(expected?: string, fallbackHint?: string): never {
    const found = this.index < this.expr.length ? quote(this.peek(WORD) ?? this.char) : 'the end';
    const message = expected ? `Expected ${expected} but found ${found}` : `Unexpected ${found}`;
    return this.throwError(message, hintFor(this.expr, this.index) ?? fallbackHint);
  }
}

const literal = (value: Value): Node => ({ type: 'Literal', value });

export function parse(source: string): Node {
  if (source.length > LIMITS.sourceLength) {
    throw limitError(`The expression is longer than ${LIMITS.sourceLength} characters`);
  }
  if (source.trim() === '') throw syntaxError('The expression is empty');
  const root = withOperators(PRECEDENCE, () => new Parser(source).parseAll());
  checkHeight(root, 0);
  return root;
}

/** Everything after the parser recurses over the tree, and relies on this bound. */
function checkHeight(node: Node, height: number): void {
  if (height > LIMITS.chain) throw limitError(`The expression chains more than ${LIMITS.chain} operations`);
  for (const child of childrenOf(node)) checkHeight(child, height + 1);
}
