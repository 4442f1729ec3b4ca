import type { Value } from '@app/expression';
import { HeadraceError } from '../errors.js';
import type { Model } from '../model/model.js';
import { parseFilter } from '../query/filter-syntax.js';
import { leavesOf, namesOf, type FilterTree } from '../query/filter-tree.js';
import type { Diagnostics } from './diagnostics.js';

/** A flow's `dataScope`. It restricts every model that has its fields, and leaves alone those that have none of them. */
export class DataScope {
  private readonly tree: FilterTree | undefined;
  private readonly fields: string[];
  private readonly applies = new Set<boolean>();

  constructor(
    filters: Value | undefined,
    private readonly diagnostics: Diagnostics,
  ) {
    this.tree = diagnostics.attempt(() => parseFilter(filters));
    this.fields = [...new Set(leavesOf(this.tree).flatMap(namesOf))];
  }

  filterFor(model: Model): FilterTree | undefined {
    const has = (name: string) => model.fields.has(name) || model.relations?.has(name);
    // Past its first name, a path that does not fit is a fault of the filter.
    const lacking = this.fields.filter((field) => !has(field) && !has(field.split('.')[0]!));
    if (lacking.length > 0 && lacking.length < this.fields.length) {
      throw new HeadraceError(
        'UNKNOWN_FIELD',
        `The flow's dataScope fits ${model.name} only in part: it has no ${lacking.join(', ')}`,
      );
    }
    this.applies.add(lacking.length === 0);
    return lacking.length === 0 ? this.tree : undefined;
  }

  /** A misspelt field would otherwise lift the restriction without a word. */
  checkUsed(): void {
    if (this.applies.has(false) && !this.applies.has(true)) {
      this.diagnostics.fault(
        'UNKNOWN_FIELD',
        `No model that the flow reads or writes has ${this.fields.join(', ')}`,
        'Correct the field names, or remove the dataScope.',
      );
    }
  }
}
