import { runInMemory } from '../../../../test/support/compiler.js';
import { apiFlow, compute, node, reply } from '../../../../test/support/flows.js';

const one = (key, more = {}) => ({ ...compute(key, '1'), ...more });
const run = (nodeList, params = {}, more = {}) => runInMemory(apiFlow('f', nodeList, more), params);

it('runs nodes by sequence, then in list order', async () => {
  const { ran } = await run([
    one('a', { sequence: 10 }),
    one('b', { sequence: 2 }),
    one('c'),
    one('d', { sequence: 2 }),
  ]);
  expect(ran).toEqual(['c', 'b', 'd', 'a']);
});

it.each([
  [0, ['start'], null],
  [1, ['start', 'short', 'reply'], { short: 1, long: null }],
  [2, ['start', 'short', 'long', 'longer', 'reply'], { short: 1, long: 1 }],
])('follows the edges whose conditions hold for %d, and runs a join once', async (n, ran, returned) => {
  const edgeList = [
    { source: 'start', target: 'short', condition: 'start >= 1' },
    { source: 'start', target: 'long', condition: 'start >= 2' },
    { source: 'short', target: 'reply' },
    { source: 'long', target: 'longer' },
    { source: 'longer', target: 'reply' },
  ];
  const nodeList = [reply({ short: '{{ short }}', long: '{{ longer }}' }), one('short'), one('longer'), one('long')];
  expect(await run([...nodeList, compute('start', 'TriggerParams.n')], { n }, { edgeList })).toMatchObject({
    ran,
    returned,
  });
});

it.each([false, null, 1, 'true'])('skips a node, and its policy, when its nodeCondition gives %j', async (go) => {
  const exceptionPolicy = { exceptionWhen: 'ResultIsEmpty', exceptionSignal: 'EndFlow' };
  const nodeList = [one('a', { nodeCondition: 'TriggerParams.go', exceptionPolicy }), reply({ a: '{{ a }}' })];
  expect(await run(nodeList, { go })).toMatchObject({ ran: ['reply'], returned: { a: null } });
});

it.each([
  ['ResultIsEmpty', ['empty', 'list', 'none']],
  ['ResultIsEmptyOrZero', ['zero', 'empty', 'list', 'none']],
  ['ResultIsNotEmpty', ['zero', 'half', 'text', 'yes', 'no']],
  ['ResultIsFalse', ['no', 'none']],
  ['ResultIsTrue', ['yes']],
])('fires %s on %j', async (exceptionWhen, fired) => {
  const nodeList = [
    compute('zero', '0.10 - 0.1'),
    compute('half', '0.5'),
    compute('empty', "''", 'String'),
    compute('text', "'x'", 'String'),
    compute('yes', 'true', 'Boolean'),
    compute('no', 'false', 'Boolean'),
    node('list', 'ExtractTransform', { collectionVariable: '{{ Previous }}', itemKey: 'id' }),
    compute('none', 'null', 'Date'),
  ].map((each) => ({
    ...each,
    exceptionPolicy: { exceptionWhen, exceptionSignal: 'LogError', exceptionMessage: each.key },
  }));
  expect((await run(nodeList)).warnings).toEqual(fired);
});

describe.each([
  ['a policy', (signal) => one('a', { exceptionPolicy: { exceptionWhen: 'ResultIsNotEmpty', ...signal } })],
  ['a Condition', (signal) => node('a', 'Condition', { passCondition: 'null', ...signal })],
])('the signal of %s', (_, signalling) => {
  const goesOn = { status: 'Completed', ran: ['reply', 'a', 'b'], warnings: ['n is 7'], returned: { kept: true } };
  it.each([
    ['SkipNode', goesOn],
    ['LogError', goesOn],
    ['EndLoopNode', goesOn],
    ['EndFlow', { ...goesOn, ran: ['reply', 'a'] }],
    ['ThrowException', { status: 'Failed', node: 'a', error: { code: 'FLOW_EXCEPTION', message: 'n is 7' } }],
  ])('%s', async (exceptionSignal, expected) => {
    const signal = { exceptionSignal, exceptionMessage: 'n is {{ TriggerParams.n }}' };
    expect(await run([reply({ kept: true }), signalling(signal), one('b')], { n: 7 })).toMatchObject(expected);
  });
});

it('lets no policy catch an error', async () => {
  const exceptionPolicy = { exceptionWhen: 'ResultIsEmpty', exceptionSignal: 'SkipNode' };
  expect(await run([{ ...compute('a', '1 / TriggerParams.n'), exceptionPolicy }], { n: 0 })).toMatchObject({
    status: 'Failed',
    error: { code: 'EXPRESSION_ERROR' },
  });
});
