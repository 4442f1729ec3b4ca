import type { Value } from '@app/expression';
import { HeadraceError } from '../errors.js';
import { LIMITS } from '../limits.js';

export interface FilterLeaf {
  /** A field, a dotted path, or for a tuple several of them with commas between. */
  readonly field: string;
  readonly operator: string;
  readonly value: Value;
}

export type FilterTree = FilterLeaf | { readonly connective: 'AND' | 'OR'; readonly members: readonly FilterTree[] };

export const COMPARISONS: readonly string[] = ['=', '!=', '<', '<=', '>', '>='];
export const OPERATORS = [
  ...COMPARISONS,
  ...['CONTAINS', 'START WITH', 'IN', 'BETWEEN'].flatMap((operator) => [operator, `NOT ${operator}`]),
  ...['IS SET', 'IS NOT SET', 'PARENT OF', 'CHILD OF'],
];

export const invalidFilter = (message: string): HeadraceError => new HeadraceError('INVALID_FILTER', message);

export function checkDepth(depth: number): void {
  if (depth > LIMITS.filterDepth) throw invalidFilter(`A filter can nest ${LIMITS.filterDepth} levels at most`);
}

export const leavesOf = (tree: FilterTree | undefined): FilterLeaf[] =>
  tree === undefined ? [] : 'members' in tree ? tree.members.flatMap(leavesOf) : [tree];

export const namesOf = ({ field }: FilterLeaf): string[] =>
  field.includes(',') ? field.split(',').map((name) => name.trim()) : [field];
