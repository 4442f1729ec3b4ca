import type { Field } from '@app/engine';
import type { EntityMetadata } from 'typeorm';

export interface ColumnSource {
  name: string;
  sensitive?: boolean;
  readonly?: boolean;
  softDelete?: boolean;
  upkeep?: Field['upkeep'];
}

/** What is known of a model before the catalog is read. */
export interface ModelSource {
  name: string;
  /** As SQL would name it, such as `crm.customer` or `"Orders"`. */
  relation: string;
  /** By column name. If present, other columns are not part of the model. */
  columns?: Map<string, ColumnSource>;
  /** Column names that stand in for the primary key. */
  key?: string[];
  sensitiveFields?: readonly string[];
}

/** `customer_id` is the field `customerId`. */
export const fieldNameOf = (column: string): string =>
  column.replace(/(?<=[\p{L}\p{N}])_+([\p{L}\p{N}])/gu, (_, letter: string) => letter.toUpperCase());

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export function sourceOfEntity(entity: EntityMetadata): ModelSource {
  const columns = entity.columns
    .filter((column) => !column.isVirtualProperty)
    .map((column): [string, ColumnSource] => {
      // A join column or an embedded one has no property of the entity to itself.
      const borrowed = column.embeddedMetadata ?? column.relationMetadata?.propertyName === column.propertyName;
      return [
        column.databaseName,
        {
          name: borrowed ? fieldNameOf(column.databaseName) : column.propertyName,
          sensitive: !column.isSelect,
          readonly: !column.isInsert && !column.isUpdate,
          softDelete: column.isDeleteDate,
          upkeep: column.isVersion ? 'version' : column.isUpdateDate ? 'updated-at' : undefined,
        },
      ];
    });
  const relation = [entity.schema, entity.tableName].flatMap((part) => (part ? [quoted(part)] : [])).join('.');
  return { name: entity.name, relation, columns: new Map(columns) };
}
