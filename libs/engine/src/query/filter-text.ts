import { findClose, parseNumeric, type Value } from '@app/expression';
import { ACTOR_NAMES, CLOCK_NAMES } from '../run/context.js';
import { checkDepth, invalidFilter, OPERATORS, type FilterLeaf, type FilterTree } from './filter-tree.js';

const WORD_END = String.raw`(?![\p{L}\p{N}_.])`;
const words = (choices: readonly string[]): RegExp =>
  new RegExp(`(?:${choices.join('|').replaceAll(' ', String.raw`\s+`)})${WORD_END}`, 'iuy');

const SPACE = /\s*/y;
const FIELD = /[\p{L}_][\p{L}\p{N}_.]*/uy;
const TUPLE_START = /\((?=\s*[\p{L}_][\p{L}\p{N}_.]*\s*,)/uy;
const COMPARISON = /[<>!]=|[=<>]/y;
const WORD_OPERATOR = words(OPERATORS.filter((operator) => /^\w/.test(operator)));
const CONNECTIVES = { AND: words(['AND']), OR: words(['OR']) };
const TEST_END = new RegExp(`$|\\)|${words(['AND', 'OR']).source}`, 'iuy');
const NUMBER = new RegExp(String.raw`-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?${WORD_END}`, 'uy');
const LITERAL = words(['true', 'false', 'null']);
const KEYWORD = words([...CLOCK_NAMES, ...ACTOR_NAMES]);
const SHOWN_LENGTH = 20;

/** Reads the whole text or refuses it: a part that was dropped would widen the filter. */
class TextParser {
  private index = 0;

  constructor(
    private readonly text: string,
    private readonly hasVariables: boolean,
  ) {}

  parse(): FilterTree {
    const tree = this.group('OR', 1);
    if (this.skipSpace() < this.text.length) this.expected('AND, OR or the end');
    return tree;
  }

  /** AND binds tighter than OR. */
  private group(connective: 'AND' | 'OR', depth: number): FilterTree {
    const members: FilterTree[] = [];
    do members.push(connective === 'OR' ? this.group('AND', depth) : this.member(depth));
    while (this.take(CONNECTIVES[connective]));
    return members.length > 1 ? { connective, members } : members[0]!;
  }

  private member(depth: number): FilterTree {
    checkDepth(depth);
    if (this.take(TUPLE_START)) return this.test(this.items(() => this.field(), ')').join(','));
    if (!this.takeSign('(')) return this.test(this.field());
    const tree = this.group('OR', depth + 1);
    return this.takeSign(')') ? tree : this.expected('AND, OR or ")"');
  }

  private field(): string {
    return this.take(FIELD) ?? this.expected('a field (a placeholder can only be a value)');
  }

  private test(field: string): FilterLeaf {
    const written = this.take(COMPARISON) ?? this.take(WORD_OPERATOR);
    const operator = written?.toUpperCase().replace(/\s+/g, ' ') ?? this.expected(`one of ${OPERATORS.join(', ')}`);
    if (!operator.startsWith('IS ')) return { field, operator, value: this.value(1) };
    // Softa wants a value even here, and ignores it.
    if (this.take(TEST_END, 'peek') === undefined) this.value(1);
    return { field, operator, value: null };
  }

  private value(depth: number): Value {
    checkDepth(depth);
    if (this.takeSign('[')) return this.takeSign(']') ? [] : this.items(() => this.value(depth + 1), ']');
    if (this.text[this.index] === '"') return this.quoted();
    if (this.text.startsWith('{{', this.index)) return this.placeholder();
    const number = this.take(NUMBER);
    if (number !== undefined) return parseNumeric(number) ?? this.expected('a smaller number before this');
    const literal = this.take(LITERAL)?.toLowerCase();
    if (literal !== undefined) return literal === 'null' ? null : literal === 'true';
    return this.take(KEYWORD)?.toUpperCase() ?? this.expected('a value, such as 1, "text", true or [1, 2]');
  }

  private items<T>(item: () => T, close: string): T[] {
    const items = [item()];
    while (this.takeSign(',')) items.push(item());
    return this.takeSign(close) ? items : this.expected(`"," or "${close}"`);
  }

  private quoted(): string {
    const { text, index } = this;
    let end = index + 1;
    while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    try {
      const value = JSON.parse(text.slice(index, end + 1)) as string;
      this.index = end + 1;
      return value;
    } catch {
      return this.expected("text with a closing quote and JSON's escapes");
    }
  }

  /** It stays as written, like one in the list form, so what it gives later is never parsed. */
  private placeholder(): string {
    const close = findClose(this.text, this.index + 2);
    if (close < 0) this.expected('a placeholder that ends with }}');
    const placeholder = this.text.slice(this.index, close + 2);
    if (!this.hasVariables && !/^\{\{\s*@/.test(placeholder)) this.expected('a value, as only flows have variables');
    this.index = close + 2;
    return placeholder;
  }

  private skipSpace(): number {
    SPACE.lastIndex = this.index;
    SPACE.test(this.text);
    return (this.index = SPACE.lastIndex);
  }

  private take(pattern: RegExp, peek?: 'peek'): string | undefined {
    pattern.lastIndex = this.skipSpace();
    const match = pattern.exec(this.text)?.[0];
    if (match !== undefined && !peek) this.index += match.length;
    return match;
  }

  private takeSign(sign: string): boolean {
    const found = this.text[this.skipSpace()] === sign;
    if (found) this.index++;
    return found;
  }

  private expected(what: string): never {
    const rest = this.text.slice(this.index, this.index + SHOWN_LENGTH);
    const place = rest ? `at character ${this.index + 1}, ${JSON.stringify(rest)}` : 'at its end';
    throw invalidFilter(`The filter cannot be read ${place}: expected ${what}`);
  }
}

export const parseFilterText = (text: string, hasVariables: boolean): FilterTree =>
  new TextParser(text, hasVariables).parse();
