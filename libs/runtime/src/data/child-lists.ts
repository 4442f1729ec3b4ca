import { HeadraceError } from '@app/engine';
import { isObject, toText, type Value, type ValueObject } from '@app/expression';
import { CHILD_LIST_NAMES, CHILD_LISTS, type ChildList, type Drafts } from '../flows/drafts.js';

const STORED_BY_US = [
  'ordinal',
  'publishedVersionId',
  'paused',
  'createdTime',
  'createdId',
  'createdBy',
  'updatedTime',
  'updatedId',
  'updatedBy',
];

/** A draft row as it was read may be sent back as it is. */
export const ownFields = (row: ValueObject): ValueObject =>
  Object.fromEntries(Object.entries(row).filter(([name]) => !STORED_BY_US.includes(name) && !(name in CHILD_LISTS)));

function rowsOf(list: ChildList, value: Value | undefined): ValueObject[] {
  const rows = value ?? [];
  if (!Array.isArray(rows) || !rows.every(isObject))
    throw new HeadraceError('BAD_REQUEST', `${list} takes a list of rows, or {Create, Update, Delete}`);
  return rows.map(ownFields);
}

async function writeChildList(drafts: Drafts, list: ChildList, flowId: Value, value: Value): Promise<void> {
  const records = drafts.records(CHILD_LISTS[list]);
  const existing = (await drafts.children(list, flowId)).map(({ id }) => id as string);
  const isKnown = ({ id = null }: ValueObject) => existing.includes(toText(id));
  const within = (ids: Value[]): Value => [
    ['flowId', '=', flowId],
    ['id', 'IN', ids],
  ];

  const patches = isObject(value);
  const strange = patches ? Object.keys(value).find((key) => !['Create', 'Update', 'Delete'].includes(key)) : undefined;
  if (strange)
    throw new HeadraceError('BAD_REQUEST', `${list} is patched with Create, Update and Delete, not with "${strange}"`);
  const given = rowsOf(list, patches ? value.Update : value);
  const updated = patches ? given : given.filter(isKnown);
  const created = patches ? rowsOf(list, value.Create) : given.filter((row) => !isKnown(row));
  const deleted = patches
    ? [value.Delete ?? []].flat()
    : existing.filter((id) => !updated.some((row) => toText(row.id!) === id));

  await records.changeByFilter(within(deleted));
  for (const { id = null, ...row } of updated) {
    if (!isKnown({ id })) throw new HeadraceError('NOT_FOUND', `This flow's ${list} has no id ${toText(id)}`);
    await records.changeByFilter(within([id]), { ...row, flowId });
  }
  // One by one, since the order of creation is the order of the list.
  for (const row of created) await records.insert([{ ...row, flowId }]);
}

/** Writes the lists that came with a FlowConfig row. A list replaces the stored one; `{Create, Update, Delete}` patches it. */
export async function writeChildLists(drafts: Drafts, flowId: Value, config: ValueObject): Promise<void> {
  for (const list of CHILD_LIST_NAMES) {
    const value = config[list];
    if (value !== undefined) await writeChildList(drafts, list, flowId, value);
  }
}
