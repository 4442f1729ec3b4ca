import { parseJson, stringifyJson, typeName, type Value } from '@app/expression';
import { LIMITS } from '../limits.js';
import { parseFilterText } from './filter-text.js';
import { checkDepth, invalidFilter, leavesOf, OPERATORS, type FilterTree } from './filter-tree.js';

const EXAMPLE = 'such as ["status", "=", "NEW"]';

const CONNECTIVE = /^(and|or)$/i;

/** `["a", "b"]` before an operator is the tuple `"a,b"`. Before a connective, it is a test that lacks an item. */
function fieldIn([first, second]: Value[]): Value | undefined {
  const isNames = Array.isArray(first) && first.length > 0 && first.every((name) => typeof name === 'string');
  const isTest = isNames && first.length === 3 && OPERATORS.includes(first[1]!.toUpperCase());
  return isNames && !isTest && typeof second === 'string' && !CONNECTIVE.test(second) ? first.join(',') : first;
}

function parseList(list: Value[], depth: number): FilterTree | undefined {
  checkDepth(depth);
  const [, operator, value] = list;
  const field = fieldIn(list);
  if (typeof field === 'string') {
    if (list.length !== 3 || typeof operator !== 'string') {
      throw invalidFilter(`The test of "${field}" needs three items, ${EXAMPLE}; give null after IS SET`);
    }
    return { field, operator: operator.trim().toUpperCase(), value: value ?? null };
  }

  const members: FilterTree[] = [];
  const connectives = new Set<string>();
  list.forEach((item, index) => {
    const follows = Array.isArray(list[index - 1]);
    if (Array.isArray(item)) {
      if (follows) connectives.add('AND');
      const member = parseList(item, depth + 1);
      if (member) members.push(member);
    } else if (typeof item === 'string' && CONNECTIVE.test(item) && follows && Array.isArray(list[index + 1])) {
      connectives.add(item.toUpperCase());
    } else {
      throw invalidFilter(`A filter group holds tests with AND or OR between them, not ${stringifyJson(item)}`);
    }
  });
  if (connectives.size > 1) throw invalidFilter('One level of a filter cannot mix AND with OR: nest them');
  return members.length > 1 ? { connective: connectives.has('OR') ? 'OR' : 'AND', members } : members[0];
}

function parseForm(filters: Value, hasVariables: boolean): FilterTree | undefined {
  if (typeof filters === 'string' && !filters.trimStart().startsWith('['))
    return parseFilterText(filters, hasVariables);
  const list = typeof filters === 'string' ? parseJson(filters) : filters;
  if (!Array.isArray(list)) throw invalidFilter(`Filters are text or a list, ${EXAMPLE}, not ${typeName(list)}`);
  return parseList(list, 1);
}

/** Reads Filters in list or text form. An empty filter is `undefined`. */
export function parseFilter(filters: Value | undefined, { hasVariables = true } = {}): FilterTree | undefined {
  if (filters === undefined || filters === null || filters === '') return undefined;
  const tree = parseForm(filters, hasVariables);
  if (leavesOf(tree).length > LIMITS.filterTests)
    throw invalidFilter(`A filter can hold ${LIMITS.filterTests} tests at most`);
  return tree;
}
