import fc from 'fast-check';
import { netChanges } from '../../libs/data/src/capture/net-changes.js';

// Sets a key to a value, or deletes it. `early` is captured before the write that precedes it, as a user's trigger's is.
const writes = fc.array(fc.record({ id: fc.nat(2), value: fc.option(fc.nat(2), { freq: 3 }), early: fc.boolean() }), {
  maxLength: 20,
  size: 'max',
});
const table = fc.array(fc.option(fc.nat(2), { freq: 2 }), { minLength: 3, maxLength: 3 });

const rowOf = (id, value) => (value === null ? null : JSON.stringify({ id, value }));
const changeOf = (id, before, after) => ({ rowId: String(id), before: rowOf(id, before), after: rowOf(id, after) });
const captured = (change, position, transaction = '1') => ({
  ...change,
  model: 'Order',
  position: String(position),
  transaction,
});

it("gives each row's first and last state, in whatever order its writes were captured", () => {
  const property = fc.property(table, writes, (first, list) => {
    const last = [...first];
    const changes = [];
    for (const { id, value, early } of list) {
      if (last[id] === value) continue;
      changes.splice(early ? -1 : changes.length, 0, changeOf(id, last[id], value));
      last[id] = value;
    }
    const net = netChanges(changes.map((change, position) => captured(change, position)));
    expect(net.toSorted((a, b) => a.rowId.localeCompare(b.rowId))).toMatchObject(
      first.flatMap((value, id) => (value === last[id] ? [] : [changeOf(id, value, last[id])])),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it('keeps transactions apart', () => {
  const changes = [captured(changeOf(1, 1, 2), 1, '7'), captured(changeOf(1, 2, 1), 2, '8')];
  expect(netChanges(changes)).toEqual(changes);
});
