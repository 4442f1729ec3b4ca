import { readFileSync } from 'node:fs';
import { Shop1798761600000 } from '../../examples/shop/src/shop.migration.js';
import { startRig } from '../support/service.js';

/** A service on the shop's tables, with the flows of the named examples. */
export async function startShop(...examples) {
  let schema;
  await new Shop1798761600000().up({ query: (sql) => (schema = sql) } as never);
  const rig = await startRig(schema, 'Customer=shop.customer,Order=shop.orders,Audit=shop.audit');
  for (const name of examples) {
    for (const flow of JSON.parse(readFileSync(`examples/flows/${name}.json`, 'utf8')).flows) await rig.publish(flow);
  }
  return rig;
}
