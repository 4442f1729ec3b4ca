import type { CapturedChange } from '@app/data';
import type { Model } from '@app/engine';
import type { Origin } from './flow-start.js';

/** Which run wrote which row in one round, so that the flows it sets off know their cause. */
export class Authors {
  private readonly byRow = new Map<string, Origin>();
  private last?: Origin;

  note(model: Model, keys: readonly string[], origin: Origin): void {
    for (const key of keys) this.byRow.set(`${model.name} ${key}`, origin);
    this.last = origin;
  }

  /** A row that no run named was changed by a cascade or a trigger, and is put down to the last writer. */
  of({ model, rowId }: CapturedChange): Origin | undefined {
    return this.last && (this.byRow.get(`${model} ${rowId}`) ?? this.last);
  }
}
