import type { Field, Model, Relation } from '@app/engine';
import type { CatalogTable } from './catalog-query.js';
import type { ModelSource, RelationSource } from './model-source.js';

/** A model with what it was built from, and the map that holds its relations. */
export interface BuiltModel {
  model: Model;
  source: ModelSource;
  table: CatalogTable;
  relations: Map<string, Relation>;
}

const lowerFirst = (name: string): string => name.replace(/^./u, (letter) => letter.toLowerCase());
const upperFirst = (name: string): string => name.replace(/^./u, (letter) => letter.toUpperCase());

const fieldAt = ({ fields }: Model, name: string): Field | undefined =>
  [...fields.values()].find(({ column }) => column === name);

/** Undefined if a model leaves out one of the columns. */
function relationTo(from: Model, target: Model, { toMany, columns }: Pick<RelationSource, 'toMany' | 'columns'>) {
  const on = columns.map(([own, other]) => [fieldAt(from, own), fieldAt(target, other)] as const);
  const complete = on.every((pair): pair is readonly [Field, Field] => pair.every(Boolean));
  return complete && on.length > 0 ? ({ target, toMany, on } satisfies Relation) : undefined;
}

/** A name that two relations would share is given to neither. */
function nameUniquely({ model, relations }: BuiltModel, candidates: readonly (readonly [string, Relation])[]): void {
  for (const [name, relation] of candidates) {
    const shared = candidates.some(([other, rival]) => other === name && rival !== relation);
    const field = model.fields.get(name);
    const hidesField = field !== undefined && (relation.toMany || field !== relation.on[0]![0]);
    if (!shared && !hidesField && !relations.has(name)) relations.set(name, relation);
  }
}

/**
 * Relates the listed models. The foreign key `Order.customerId` gives `Order` the relations `customerId` and `customer`,
 * and `Customer` the relations `orderList` and `orderListByCustomerId`. An entity's own names come first.
 */
export function linkModels(built: readonly BuiltModel[]): void {
  const candidates = new Map(built.map(({ model }) => [model, [] as [string, Relation][]]));
  const models = [...candidates.keys()];
  for (const { model, source, table, relations } of built) {
    for (const declared of source.relations ?? []) {
      const target = models.find(({ name }) => name === declared.target);
      const relation = target && relationTo(model, target, declared);
      if (relation) relations.set(declared.name, relation);
    }
    for (const key of table.foreignKeys ?? []) {
      const target = models.find(({ schema, table }) => schema === key.schema && table === key.table);
      const toOne = target && relationTo(model, target, { toMany: false, columns: key.columns });
      if (!toOne) continue;
      const fields = toOne.on.map(([own]) => own.name);
      const names = fields.length === 1 ? [fields[0]!, fields[0]!.replace(/(?<=.)Id$/, '')] : [lowerFirst(target.name)];
      for (const name of names) candidates.get(model)!.push([name, toOne]);

      const toMany: Relation = { target: model, toMany: true, on: toOne.on.map(([own, other]) => [other, own]) };
      const list = `${lowerFirst(model.name)}List`;
      candidates.get(target)!.push([list, toMany], [`${list}By${fields.map(upperFirst).join('')}`, toMany]);
    }
  }
  for (const each of built) nameUniquely(each, candidates.get(each.model)!);
}
