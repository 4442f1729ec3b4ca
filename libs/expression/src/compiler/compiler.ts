import { syntaxError } from '../errors.js';
import { constantNamed } from '../functions/index.js';
import type { Callback } from '../functions/define.js';
import { spend } from '../limits.js';
import { dottedName, sizeOf, type Node, type NodeOf } from '../syntax/ast.js';
import { negate } from '../values/arithmetic.js';
import { asBoolean, asNumeric, itemAt, toKey } from '../values/operators.js';
import { compilePattern } from '../values/pattern.js';
import { setOwn, type Value, type ValueObject } from '../values/value.js';
import { BINARY, BINARY_WITH_LITERAL } from './binary.js';
import { checkEarly, compileCall } from './calls.js';
import { readKey, readScope, type Closure } from './paths.js';

/** Holds a lambda's argument. A lambda cannot be stored or call itself, so one slot per parameter is enough. */
interface Slot {
  name: string;
  value: Value;
}

/** Turns the syntax tree of one expression into closures, and notes what they read. */
export class Compiler {
  private readonly paths = new Map<string, readonly string[]>();
  private readonly slots: Slot[] = [];
  /** Whether the work can outgrow the size of the source and the data. Other expressions skip the meter. */
  needsMeter = false;

  constructor(private readonly resolveName: (name: string) => readonly string[]) {}

  get references(): (readonly string[])[] {
    return [...this.paths.values()];
  }

  compile(node: Node): Closure {
    const constant = this.constantOf(node);
    if (constant !== undefined) return () => constant;

    switch (node.type) {
      case 'Literal':
        return () => node.value;
      case 'Identifier':
      case 'MemberExpression':
        return this.access(node);
      case 'UnaryExpression':
        return this.unary(node);
      case 'BinaryExpression':
        return this.binary(node);
      case 'ConditionalExpression':
        return this.conditional(node);
      case 'ArrayExpression':
        return this.list(node);
      case 'ObjectExpression':
        return this.object(node);
      case 'CallExpression':
        this.needsMeter = true;
        return compileCall(node, this);
      case 'Lambda':
        throw syntaxError('A lambda is not a value', 'Pass it to a function that takes one: map(xs, x => x.id).');
      case 'Column':
        throw syntaxError(
          `The column @${node.name} cannot be read here`,
          `@${node.name} works in an update's rowTemplate and in filters. Elsewhere write TriggerParams.${node.name}, or read the row first.`,
        );
    }
  }

  /** The value of a literal, or of a name such as ChronoUnit.DAYS. */
  constantOf(node: Node): Value | undefined {
    return node.type === 'Literal' ? node.value : constantNamed(dottedName(node));
  }

  /** Reads a path of the scope, and lists it among the references. */
  read(path: readonly string[]): Closure {
    this.paths.set(JSON.stringify(path), path);
    return readScope(path);
  }

  lambda(node: NodeOf<'Lambda'>): (scope: ValueObject) => Callback {
    const slots = node.parameters.map((name): Slot => ({ name, value: null }));
    this.slots.push(...slots);
    const body = this.compile(node.body);
    this.slots.length -= slots.length;

    const [first, second] = slots;
    const cost = Math.ceil(sizeOf(node.body) / 4);
    return (scope) => (a, b) => {
      spend(cost);
      if (first) first.value = a;
      if (second) second.value = b;
      return body(scope);
    };
  }

  private access(node: NodeOf<'Identifier' | 'MemberExpression'>): Closure {
    const keys: string[] = [];
    let root: Node = node;
    for (let key; root.type === 'MemberExpression' && (key = staticKey(root)) !== undefined; root = root.object) {
      keys.unshift(key);
    }

    if (root.type === 'MemberExpression') {
      const [owner, key] = [this.compile(root.object), this.compile(root.property)];
      return keys.reduce(readKey, (scope) => itemAt(owner(scope), key(scope)));
    }
    if (root.type !== 'Identifier') return keys.reduce(readKey, this.compile(root));

    const { name } = root;
    const slot = this.slots.findLast((candidate) => candidate.name === name);
    return slot ? keys.reduce(readKey, () => slot.value) : this.read([...this.resolveName(name), ...keys]);
  }

  private unary({ operator, argument }: NodeOf<'UnaryExpression'>): Closure {
    const operand = this.compile(argument);
    if (operator === '!') return (scope) => !asBoolean('!', operand(scope));
    if (operator === '-') return (scope) => negate(asNumeric('-', operand(scope)));
    return (scope) => asNumeric('+', operand(scope));
  }

  private binary({ operator, left, right }: NodeOf<'BinaryExpression'>): Closure {
    const constant = this.constantOf(right);
    if (operator === '=~' || operator === '**') this.needsMeter = true;
    if (operator === '=~' && typeof constant === 'string') checkEarly(() => compilePattern(constant));

    const withLiteral = BINARY_WITH_LITERAL[operator];
    if (withLiteral && constant !== undefined) return withLiteral(this.compile(left), constant);
    return BINARY[operator]!(this.compile(left), this.compile(right));
  }

  private conditional(node: NodeOf<'ConditionalExpression'>): Closure {
    const [test, yes, no] = [this.compile(node.test), this.compile(node.consequent), this.compile(node.alternate)];
    return (scope) => (asBoolean('?:', test(scope)) ? yes(scope) : no(scope));
  }

  private list(node: NodeOf<'ArrayExpression'>): Closure {
    const items = node.elements.map((element) => this.compile(element));
    return (scope) => items.map((item) => item(scope));
  }

  private object(node: NodeOf<'ObjectExpression'>): Closure {
    const entries = node.entries.map(({ key, value }) => ({ key: this.compile(key), value: this.compile(value) }));
    return (scope) => {
      const object: ValueObject = {};
      for (const { key, value } of entries) setOwn(object, toKey(key(scope)), value(scope));
      return object;
    };
  }
}

/** The key of `a.b` or `a['b']`. An index is no key: references end before it. */
function staticKey({ computed, property }: NodeOf<'MemberExpression'>): string | undefined {
  if (!computed) return dottedName(property);
  return property.type === 'Literal' && typeof property.value === 'string' ? property.value : undefined;
}
