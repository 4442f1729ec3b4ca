import fc from 'fast-check';
import { log, startApplication } from '../support/application.js';
import { apiFlow, get, reply, rowFlow, update, validate } from '../support/flows.js';

// Moves credit between customers. It fails before its first write, or between its two.
const read = (key) => get(key, 'Customer', 'SingleRow', { filters: ['id', '=', `{{ TriggerParams.meta.${key} }}`] });
const TRANSFER = [
  read('payer'),
  validate('covered', 'payer.credit >= TriggerParams.total'),
  update('debit', 'Customer', '{{ payer.id }}', { credit: '{{ payer.credit - TriggerParams.total }}' }),
  read('payee'),
  validate('room', 'payee.credit + TriggerParams.total <= 20'),
  update('credit', 'Customer', '{{ payee.id }}', { credit: '{{ payee.credit + TriggerParams.total }}' }),
  log('{{ payer.credit }} {{ payee.credit }}'),
];

function oneByOne(transfers) {
  const credits = [10, 10, 10, 10];
  const lines = [];
  for (const { total, meta } of transfers) {
    const payer = credits[meta.payer];
    const payee = credits[meta.payee] - (meta.payee === meta.payer ? total : 0);
    if (payer < total || payee + total > 20) continue;
    credits[meta.payer] -= total;
    credits[meta.payee] += total;
    lines.push(`${payer} ${payee}`);
  }
  return { credits, lines: lines.sort() };
}

// Takes from one customer. It fails before its write, or after it.
const TAKE = [
  read('payer'),
  validate('covered', 'payer.credit >= TriggerParams.total', '{{ payer.credit }}'),
  update('debit', 'Customer', '{{ payer.id }}', { credit: '{{ payer.credit - TriggerParams.total }}' }),
  validate('lucky', 'TriggerParams.total != 4', 'unlucky'),
  reply({ before: '{{ payer.credit }}' }),
];

const customer = fc.integer({ min: 0, max: 3 });
const transfers = fc.array(
  fc.record({ total: fc.integer({ min: 1, max: 9 }), meta: fc.record({ payer: customer, payee: customer }) }),
  { minLength: 2, maxLength: 12, size: 'max' },
);
const check = (property) => fc.assert(fc.asyncProperty(transfers, property), { seed: 3, numRuns: 12 });

let app;
beforeAll(async () => {
  const flows = [
    rowFlow('async', 'Order', 'CreateEvent', TRANSFER, {}, { triggerCondition: "status == 'NEW'" }),
    apiFlow('take', TAKE),
  ];
  // With one worker, the runs of a flow have one order to compare with.
  app = await startApplication({ flows, concurrency: 1 });
});
afterAll(() => app.stop());

const reset = () => app.reset('INSERT INTO customer (id, credit) SELECT n, 10 FROM generate_series(0, 3) n');
const credits = async () =>
  (await app.db.query('SELECT credit::int FROM customer ORDER BY id')).map(({ credit }) => credit);

it('gives async runs that collide the result of running them one by one', () =>
  check(async (list) => {
    await reset();
    await app.dataSource.query(
      'INSERT INTO orders (total, meta) SELECT * FROM json_to_recordset($1) AS t(total int, meta jsonb)',
      [JSON.stringify(list)],
    );
    const lines = (await app.logged()).sort();
    expect({ credits: await credits(), lines }).toEqual(oneByOne(list));
    expect(await app.runs()).toHaveLength(list.length);
  }));

it('gives concurrent API events that collide the result of some order of running them one by one', () =>
  check(async (list) => {
    await reset();
    const calls = await Promise.all(
      list.map(({ total, meta: { payer } }) =>
        app.headrace.fire({ triggerId: 'take', eventParams: { total, meta: { payer } } }).then(
          ({ before }) => ({ payer, total, before }),
          ({ message }) => ({ payer, total, refusal: message }),
        ),
      ),
    );
    (await credits()).forEach((left, payer) => {
      const own = calls.filter((call) => call.payer === payer);
      const states = [10];
      for (const { before, total } of own.filter(({ refusal }) => !refusal).sort((a, b) => b.before - a.before)) {
        expect(before).toBe(states.at(-1));
        states.push(before - total);
      }
      expect(left).toBe(states.at(-1));
      for (const { refusal, total } of own.filter(({ refusal }) => refusal)) {
        expect([...states.filter((credit) => credit < total).map(String), total === 4 && 'unlucky']).toContain(refusal);
      }
    });
    expect(await app.runs()).toHaveLength(list.length);
  }));
