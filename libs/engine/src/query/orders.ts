import { parseJson, stringifyJson, type Value } from '@app/expression';
import type { Model } from '../model/model.js';
import { singleValue, type RelatedScope } from './field-path.js';
import { invalidFilter } from './filter-tree.js';
import type { Order } from './statement.js';

function pairsOf(orders: Value | undefined): Value[] {
  if (orders === undefined || orders === null || orders === '') return [];
  if (typeof orders === 'string' && orders.trimStart().startsWith('[')) return pairsOf(parseJson(orders));
  if (typeof orders === 'string') return orders.split(',').map((pair) => pair.trim().split(/\s+/));
  return Array.isArray(orders) && typeof orders[0] !== 'string' ? orders : [orders];
}

/** Reads Orders. The key breaks ties, so that the order of rows never depends on the query plan. */
export function compileOrders(model: Model, orders: Value | undefined, scope?: RelatedScope): Order[] {
  const listed = pairsOf(orders).map((pair): Order => {
    const [name, direction = 'ASC', ...rest] = Array.isArray(pair) ? pair : [];
    if (typeof name !== 'string' || typeof direction !== 'string' || !/^(asc|desc)$/i.test(direction) || rest.length) {
      throw invalidFilter(`An order is a field and ASC or DESC, such as ["name", "DESC"], not ${stringifyJson(pair)}`);
    }
    return { ...singleValue(model, name, 'an order', scope), descending: direction.toUpperCase() === 'DESC' };
  });
  const tieBreakers = model.key.filter((key) => !listed.some(({ field, via }) => field === key && via.length === 0));
  return [...listed, ...tieBreakers.map((field) => ({ field, via: [], descending: false }))];
}
