import { parseJson, stringifyJson, typeName, type Value } from '@app/expression';
import { HeadraceError } from '../errors.js';
import { LIMITS } from '../limits.js';

export interface FilterLeaf {
  readonly field: string;
  readonly operator: string;
  readonly value: Value;
}

export type FilterTree = FilterLeaf | { readonly connective: 'AND' | 'OR'; readonly members: readonly FilterTree[] };

export const invalidFilter = (message: string): HeadraceError => new HeadraceError('INVALID_FILTER', message);

const EXAMPLE = 'such as ["status", "=", "NEW"]';

function parseList(list: Value[], depth: number): FilterTree | undefined {
  if (depth > LIMITS.filterDepth) throw invalidFilter(`A filter can nest ${LIMITS.filterDepth} levels at most`);
  const [field, operator, value] = list;
  if (Array.isArray(field) && typeof operator === 'string' && /^(not )?in$/i.test(operator)) {
    throw invalidFilter(
      `${operator} takes one field, not the tuple ${stringifyJson(field)}: join single tests with OR`,
    );
  }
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
    } else if (typeof item === 'string' && /^(and|or)$/i.test(item) && follows && Array.isArray(list[index + 1])) {
      connectives.add(item.toUpperCase());
    } else {
      throw invalidFilter(`A filter group holds tests with AND or OR between them, not ${stringifyJson(item)}`);
    }
  });
  if (connectives.size > 1) throw invalidFilter('One level of a filter cannot mix AND with OR: nest them');
  return members.length > 1 ? { connective: connectives.has('OR') ? 'OR' : 'AND', members } : members[0];
}

export const leavesOf = (tree: FilterTree | undefined): FilterLeaf[] =>
  tree === undefined ? [] : 'members' in tree ? tree.members.flatMap(leavesOf) : [tree];

/** Reads the list form of Filters. An empty filter is `undefined`. */
export function parseFilter(filters: Value | undefined): FilterTree | undefined {
  if (filters === undefined || filters === null || filters === '') return undefined;
  const list = typeof filters === 'string' && filters.trimStart().startsWith('[') ? parseJson(filters) : filters;
  if (!Array.isArray(list)) throw invalidFilter(`Filters are a list, ${EXAMPLE}, not ${typeName(list)}`);
  const tree = parseList(list, 1);
  if (leavesOf(tree).length > LIMITS.filterTests)
    throw invalidFilter(`A filter can hold ${LIMITS.filterTests} tests at most`);
  return tree;
}
