import { ExpressionError, fromJs } from '@app/expression';
import fc from 'fast-check';
import { HeadraceError } from '../errors.js';
import { parseFilter } from './filter-syntax.js';
import { OPERATORS } from './filter-tree.js';

const PLACEHOLDERS = ['{{ a.b }}', '{{ @parent.qty }}', `{{ x ?? '}} OR "' }}`, '{{ {a: {b: 1}}.a.b }}'];
const scalar = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('" OR a = "', '\\', ...PLACEHOLDERS),
  fc.integer(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).filter((number) => number !== 0),
  fc.constantFrom(true, false, null),
);
const field = fc.constantFrom('qty', 'order', 'android', 'in', 'größe', 'a_1', 'deptId.managerId.name', ['a', 'b.c']);
const leaf = fc
  .tuple(field, fc.constantFrom(...OPERATORS), fc.oneof(scalar, fc.array(fc.oneof(scalar, fc.array(scalar)))))
  .map(([name, operator, value]) => [name, operator, operator.startsWith('IS') ? null : value]);
const group = (member) =>
  fc.oneof(
    member,
    fc
      .tuple(fc.array(member, { minLength: 2, maxLength: 3 }), fc.constantFrom('AND', 'OR'))
      .map(([members, connective]) => members.flatMap((each) => [connective, each]).slice(1)),
  );

const valueText = (value) =>
  Array.isArray(value) ? `[${value.map(valueText)}]` : PLACEHOLDERS.includes(value) ? value : JSON.stringify(value);

/** With no more parentheses than precedence needs. */
function textOf(filter, spell, within?) {
  const [name, operator, value] = filter;
  if (!['AND', 'OR'].includes(operator))
    return `${Array.isArray(name) ? `(${name})` : name} ${spell(operator)} ${operator.startsWith('IS') ? '' : valueText(value)}`;
  const text = filter.map((item, index) => (index % 2 ? spell(item) : textOf(item, spell, operator))).join(' ');
  return within && !(within === 'OR' && operator === 'AND') ? `(${text})` : text;
}

it('reads the text form as it reads the list form', () => {
  const spelling = fc.constantFrom(String, (word) => word.toLowerCase().replaceAll(' ', '\n '));
  const property = fc.property(group(group(leaf)), spelling, (filter, spell) => {
    const tree = parseFilter(fromJs(filter));
    expect(parseFilter(textOf(filter, spell))).toEqual(tree);
    expect(parseFilter(JSON.stringify(filter))).toEqual(tree);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('throws only errors of its own', () => {
  const token = fc.constantFrom(
    ...'a|a.b|,|(|)|[|]|"|\\|{{|}}|\'|=|<|!|-|1|1e99999|.| |AND|or|NOT IN|IS SET|null'.split('|'),
  );
  const item = fc.constantFrom<unknown>('a', 'IN', '=', 'OR', 1, null, {}, [], ['a', 'b'], ['a', '=', 1]);
  const filters = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.tuple(fc.constantFrom('', 'a = ', 'a = 1 '), fc.array(token)).map((parts) => parts.flat().join('')),
    fc.array(fc.oneof(item, fc.array(item, { maxLength: 3 })), { maxLength: 4 }),
    fc.jsonValue(),
  );
  const property = fc.property(filters, (given) => {
    try {
      parseFilter(fromJs(given));
    } catch (error) {
      if (!(error instanceof HeadraceError || error instanceof ExpressionError)) throw error;
    }
  });
  fc.assert(property, { seed: 2, numRuns: 4000 });
});

it.each([
  ['qty > 2 status = "A"', 'at character 9, "status = \\"A\\"": expected AND, OR or the end'],
  ['qty > 2 and', 'at its end: expected a field'],
  ['qty == 2', 'expected a value'],
  ['qty > 2x', 'expected a value'],
  ['status = NEW', 'expected a value'],
  ["status = 'NEW'", 'expected a value'],
  ['status = "NEW', 'a closing quote'],
  ['status LIKE "N"', 'expected one of'],
  ['(qty > 2', 'or ")"'],
  ['qty IN [1,]', 'expected a value'],
  ['{{ TriggerParams.filter }}', 'a placeholder can only be a value'],
  ['qty {{ operator }} 2', 'expected one of'],
  ['  ', 'expected a field'],
])('refuses %j', (text, message) => {
  expect(() => parseFilter(text)).toThrow(message);
});

it.each(['', 'a IN '])('bounds the nesting after %j', (start) => {
  expect(() => parseFilter(start + (start ? '[' : '(').repeat(100_000))).toThrow('32 levels');
});

it('takes bare keywords, and the value that Softa wants after IS SET', () => {
  const list = [
    ['due', '<', 'NOW'],
    ['a', 'IS SET', null],
  ];
  expect(parseFilter('due<now AND a IS SET "x"')).toEqual(parseFilter(list));
});
