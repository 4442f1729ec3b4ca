import { lastOutsidePosition, takeOutsideChanges } from '@app/data';
import { originOf } from '../execution/flow-start.js';
import { dispatchChanges } from '../execution/settle.js';
import { forCaller } from '../execution/transaction.js';
import type { Services } from '../services.js';

/** Turns the outside writes that have committed by now into events. Their sync flows run late, as the commit is past. */
export async function readOutsideChanges(services: Services, shouldStop = () => false): Promise<void> {
  const upTo = await services.database.withConnection(lastOutsidePosition);
  for (let more = upTo !== undefined; more && !shouldStop();) {
    more = await forCaller(services, async (unit) => {
      const page = await takeOutsideChanges(unit.connection, [...unit.catalogue.models.keys()], upTo!);
      await dispatchChanges(unit, page.changes, () => originOf(), true);
      return page.more;
    });
  }
}
