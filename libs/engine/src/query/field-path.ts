import { UnknownNameError } from '../errors.js';
import { fieldOf, type Field, type Model, type Relation } from '../model/model.js';
import { invalidFilter } from './filter-tree.js';
import type { Condition, Hop } from './statement.js';

const MAX_HOPS = 4;

/** What else a related model's rows must satisfy to be seen. */
export type RelatedScope = (model: Model) => Condition | undefined;

export interface FieldPath {
  readonly relations: readonly Relation[];
  /** The model at the end of the relations. */
  readonly owner: Model;
  readonly field: Field;
}

function relationOf(model: Model, name: string): Relation {
  const relation = model.relations?.get(name);
  if (relation) return relation;
  const problem = `${model.name} has no relation "${name}" to a listed model`;
  throw new UnknownNameError('UNKNOWN_FIELD', problem, name, model.relations?.keys() ?? []);
}

/** Follows a dotted name. One that ends with a relation stands for the related row's id. */
export function resolvePath(model: Model, path: string): FieldPath {
  const names = model.fields.has(path) ? [path] : path.split('.');
  const relations: Relation[] = [];
  let owner = model;
  const follow = (name: string) => {
    const relation = relationOf(owner, name);
    if (relations.push(relation) > MAX_HOPS) throw invalidFilter(`A path can follow ${MAX_HOPS} relations at most`);
    owner = relation.target;
  };
  const last = names.pop()!;
  names.forEach(follow);
  if (owner.fields.has(last) || !owner.relations?.has(last)) return { relations, owner, field: fieldOf(owner, last) };

  follow(last);
  if (owner.key.length !== 1) throw invalidFilter(`${owner.name} has no single id: name a field, as in ${path}.field`);
  return { relations, owner, field: owner.key[0]! };
}

export const isToMany = ({ relations }: FieldPath): boolean => relations.some(({ toMany }) => toMany);

export const hopsOf = (relations: readonly Relation[], scope?: RelatedScope): Hop[] =>
  relations.map((relation) => ({ relation, scope: scope?.(relation.target) }));

/** A path that gives one value for each row. `use` is for the message. */
export function singleValue(model: Model, name: string, use: string, scope?: RelatedScope) {
  const path = resolvePath(model, name);
  if (isToMany(path)) throw invalidFilter(`${model.name}.${name} can have many values, so it cannot be ${use}`);
  return { field: path.field, via: hopsOf(path.relations, scope) };
}
