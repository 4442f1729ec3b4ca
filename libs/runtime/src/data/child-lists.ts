import { BOOKKEEPING, HeadraceError, withoutNulls } from '@app/engine';
import { isObject, toText, type Value, type ValueObject } from '@app/expression';
import { CHILD_LIST_NAMES, CHILD_LISTS, type ChildList, type Drafts } from '../flows/drafts.js';

const STORED_BY_US = BOOKKEEPING.filter((name) => name !== 'flowId');

/** A draft row as it was read may be sent back as it is. In a new row, null leaves a field to its default. */
export function ownFields(entity: string, row: ValueObject, kind: 'insert' | 'update'): ValueObject {
  const left = entity === 'FlowConfig' ? [...STORED_BY_US, ...CHILD_LIST_NAMES] : STORED_BY_US;
  const own = Object.fromEntries(Object.entries(row).filter(([name]) => !left.includes(name)));
  return kind === 'insert' ? (withoutNulls(own) as ValueObject) : own;
}

/** One of a flow's lists, in its draft. */
class ChildListWriter {
  constructor(
    private readonly drafts: Drafts,
    private readonly list: ChildList,
    private readonly flowId: Value,
  ) {}

  /** Known rows are written anew too, since the order of creation is the order of the list. */
  async replace(value: Value): Promise<void> {
    const stored = new Map((await this.drafts.children(this.list, this.flowId)).map((row) => [row.id, row]));
    await this.records.changeByFilter(['flowId', '=', this.flowId]);
    await this.create(this.rowsOf(value).map((row) => ({ ...stored.get(toText(row.id ?? null)), ...row })));
  }

  async patch({ Create, Update, Delete, ...rest }: ValueObject): Promise<void> {
    const { list, flowId } = this;
    const [strange] = Object.keys(rest);
    if (strange !== undefined) {
      throw new HeadraceError(
        'BAD_REQUEST',
        `${list} is patched with Create, Update and Delete, not with "${strange}"`,
      );
    }
    await this.change([Delete ?? []].flat());
    for (const { id = null, ...row } of this.rowsOf(Update)) {
      const found =
        id !== null && (await this.change([id], { ...ownFields(CHILD_LISTS[list], row, 'update'), flowId }));
      if (!found) throw new HeadraceError('NOT_FOUND', `This flow's ${list} has no id ${toText(id) || 'null'}`);
    }
    await this.create(this.rowsOf(Create));
  }

  private get records() {
    return this.drafts.records(CHILD_LISTS[this.list]);
  }

  private rowsOf(value: Value | undefined): ValueObject[] {
    const rows = value ?? [];
    if (Array.isArray(rows) && rows.every(isObject)) return rows;
    throw new HeadraceError('BAD_REQUEST', `${this.list} takes a list of rows, or {Create, Update, Delete}`);
  }

  private async create(rows: readonly ValueObject[]): Promise<void> {
    const { list, flowId } = this;
    await this.records.insert(rows.map((row) => ({ ...ownFields(CHILD_LISTS[list], row, 'insert'), flowId })));
  }

  private change(ids: Value[], values?: ValueObject): Promise<number> {
    const filters: Value = [
      ['flowId', '=', this.flowId],
      ['id', 'IN', ids],
    ];
    return this.records.changeByFilter(filters, values);
  }
}

/** Writes the lists that came with a FlowConfig row. A list replaces the stored one; `{Create, Update, Delete}` patches it. */
export async function writeChildLists(drafts: Drafts, flowId: Value, config: ValueObject): Promise<void> {
  for (const list of CHILD_LIST_NAMES) {
    const value = config[list];
    const writer = new ChildListWriter(drafts, list, flowId);
    if (value !== undefined) await (isObject(value) ? writer.patch(value) : writer.replace(value));
  }
}
