import { compile } from '../../../../test/support/compiler.js';
import {
  apiFlow,
  compute,
  create,
  get,
  node,
  reply,
  rowFlow,
  update,
  validate,
} from '../../../../test/support/flows.js';

const flow = (nodeList, more = {}) => apiFlow('f', nodeList, more);
const one = (key) => compute(key, '1');
const edges = (...pairs) => ({ edgeList: pairs.map(([source, target]) => ({ source, target })) });
const filtered = (filters) => flow([get('a', 'Order', 'Count', { filters })]);
const setting = (rowTemplate) => flow([update('a', 'Order', '{{ TriggerParams.id }}', rowTemplate)]);
const onOrder = (trigger, nodeList = []) => rowFlow('f', 'Order', 'UpdateEvent', nodeList, {}, trigger);

// prettier-ignore
it.each([
  ['UNKNOWN_PROPERTY', '', undefined, 'Did you mean "sync"', flow([], { synk: true })],
  ['INVALID_PROPERTY', 'flowType', undefined, 'Did you mean "ValidationFlow"', flow([], { flowType: 'validationFlow' })],
  ['INVALID_PROPERTY', 'nodeList[0].nodeParams.valueType', 'a', 'Required', flow([node('a', 'ComputeData', { expression: '1' })])],
  ['INVALID_PROPERTY', 'nodeList[0]', 'a', 'child nodes', flow([{ ...one('a'), childNodes: [one('b')] }])],
  ['INVALID_PROPERTY', 'nodeList[0].nodeParams.pkVariable', 'a', 'placeholder', flow([update('a', 'Order', 'id', { qty: 1 })])],
  ['INVALID_PROPERTY', 'nodeList[0].nodeParams.pkVariable', 'a', 'Use filters', flow([update('a', 'Log', '{{ SourceRowId }}', { qty: 1 })])],
  ['INVALID_PROPERTY', 'nodeList[0].nodeParams.fields', 'a', 'exactly one', flow([get('a', 'Order', 'OneFieldValue')])],
  ['INVALID_PROPERTY', 'nodeList[0].nodeParams.exceptionMessage', 'a', 'needs a message', flow([node('a', 'Condition', { passCondition: 'true', exceptionSignal: 'ThrowException' })])],
  ['UNKNOWN_NODE_TYPE', 'nodeList[0].nodeType', 'a', 'Did you mean "GetData"', flow([node('a', 'GetDate', {})])],
  ['UNKNOWN_MODEL', 'nodeList[0].nodeParams', 'a', 'Did you mean "Order"', flow([get('a', 'Orders', 'Count')])],
  ['UNKNOWN_MODEL', 'triggerList[0].sourceModel', undefined, 'Did you mean "Order"', onOrder({ sourceModel: 'order' })],
  ['UNKNOWN_FIELD', 'triggerList[0].sourceFields', undefined, 'Did you mean "status"', onOrder({ sourceFields: ['statos'] })],
  ['UNKNOWN_FIELD', 'triggerList[0].triggerCondition', undefined, 'Did you mean "status"', onOrder({ triggerCondition: "changed('statos')" })],
  ['UNKNOWN_FIELD', 'nodeList[0].nodeParams.expression', 'a', 'Did you mean "status"', onOrder({}, [validate('a', 'Previous.statos == 1')])],
  ['UNKNOWN_FIELD', 'nodeList[1].nodeParams.expression', 'b', 'a has no field "qty"', flow([get('a', 'Order', 'SingleRow', { fields: ['status'] }), compute('b', 'a.qty')])],
  ['UNKNOWN_FIELD', 'dataScope', undefined, 'tenant', flow([get('a', 'Order', 'Count')], { dataScope: ['tenant', '=', 1] })],
  ['UNKNOWN_VARIABLE', 'nodeList[0].nodeParams.expression', 'a', 'Write TriggerParams.qty', onOrder({}, [validate('a', 'qty > 0')])],
  ['UNKNOWN_VARIABLE', 'nodeList[0].nodeParams.expression', 'a', 'has not run', flow([compute('a', 'b'), one('b')])],
  ['UNKNOWN_VARIABLE', 'nodeList[0].nodeParams.pkVariable', 'a', 'No node has the id 102', flow([update('a', 'Order', '{{ 102 }}', { qty: 1 })])],
  ['UNKNOWN_VARIABLE', 'nodeList[1].nodeParams.expression', 'b', 'reads as a subtraction', flow([one('step-1'), compute('b', 'step-1')])],
  ['UNKNOWN_FUNCTION', 'nodeList[0].nodeParams.expression', 'a', 'round', flow([compute('a', 'rounds(1)')])],
  ['SYNTAX_ERROR', 'nodeList[0].nodeCondition', 'a', 'Remove the braces', flow([{ ...one('a'), nodeCondition: '{{ true }}' }])],
  ['SYNTAX_ERROR', 'nodeList[0].nodeParams.dataTemplate', 'reply', '}}', flow([reply({ a: ['{{ NOW'] })])],
  ['INVALID_FILTER', 'nodeList[0].nodeParams.filters', 'a', 'Did you mean "START WITH"', filtered(['status', 'STARTS WITH', 'x'])],
  ['INVALID_FILTER', 'nodeList[0].nodeParams.filters', 'a', 'cannot mix', filtered([['qty', '>', 1], ['qty', '>', 2], 'OR', ['qty', '>', 3]])],
  ['INVALID_FILTER', 'nodeList[0].nodeParams.orders', 'a', 'ASC or DESC', flow([get('a', 'Order', 'MultiRows', { orders: ['qty', 'id'] })])],
  ['INVALID_VALUE', 'nodeList[0].nodeParams.rowTemplate.qty', 'a', 'a whole number', setting({ qty: 'many' })],
  ['INVALID_VALUE', 'nodeList[0].nodeParams.rowTemplate.qty', 'a', 'Order.status is not a number', setting({ qty: '{{ @qty + @status }}' })],
  ['INVALID_VALUE', 'nodeList[0].nodeParams.rowTemplate.id', 'a', 'cannot be updated', setting({ id: 1 })],
  ['INVALID_VALUE', 'nodeList[0].nodeParams.rowTemplate.qty', 'a', 'no @fields', flow([create('a', 'Order', { qty: '{{ @qty + 1 }}' })])],
  ['UNBOUNDED_WRITE', 'nodeList[0].nodeParams', 'a', 'every row', flow([node('a', 'DeleteData', { modelName: 'Order', pkVariable: '', filters: [[]] })])],
  ['READONLY_FLOW', 'nodeList[0]', 'a', 'writes', flow([create('a', 'Order', { qty: 1 })], { flowType: 'ValidationFlow' })],
  ['RESERVED_NAME', 'nodeList[0]', 'NOW', 'another key', flow([one('NOW')])],
  ['DUPLICATE_NODE', 'nodeList[1]', 'a', 'Two nodes', flow([one('a'), one('a')])],
  ['UNKNOWN_NODE', 'edgeList[0]', undefined, 'Did you mean "first"', flow([one('first')], edges(['first', 'frist']))],
  ['INVALID_EDGE', 'edgeList[0]', undefined, 'one target', flow([one('a')], edges(['a']))],
  ['INVALID_EDGE', 'edgeList[1]', undefined, 'the id 7', flow([one('a'), one('b')], { edgeList: Array(2).fill({ id: 7, source: 'a', target: 'b' }) })],
  ['UNREACHABLE_NODE', 'nodeList[0]', 'a', 'Add an edge', flow([one('a'), one('b'), one('c')], edges(['b', 'c']))],
  ['CYCLE', 'nodeList[1]', 'b', 'b, c', flow([one('a'), one('b'), one('c')], edges(['a', 'b'], ['b', 'c'], ['c', 'b']))],
  ['CYCLE', 'nodeList[0]', 'a', 'never run: a', flow([one('a')], edges(['a', 'a']))],
  ['INVALID_TRIGGER', 'triggerList[0]', undefined, 'needs a sourceModel', onOrder({ sourceModel: null })],
  ['INVALID_TRIGGER', 'triggerList[0]', undefined, 'no primary key', onOrder({ sourceModel: 'Log' })],
  ['DUPLICATE_TRIGGER', 'triggerList[1]', undefined, 'Two triggers', flow([], { triggerList: Array(2).fill({ id: 1, eventType: 'ApiEvent' }) })],
])('reports %s at "%s" of node %s: %s', (code, path, node, words, document) => {
  const { faults } = compile(document);
  expect(faults).toEqual([{ code, path, node, message: expect.any(String), hint: expect.stringMatching(/\w/) }]);
  expect(`${faults[0].message} ${faults[0].hint}`).toContain(words);
});

it('reports all the faults of a document at once', () => {
  const filters = [
    ['qtty', '=', 1],
    ['status', '~', 'x'],
  ];
  const nodeList = [node('a', 'Nope', {}), get('b', 'Order', 'MultiRows', { filters }), compute('c', 'a + x + y')];
  expect(compile(flow(nodeList, { synk: true, activ: true })).faults.map(({ code, node }) => [code, node])).toEqual([
    ['UNKNOWN_PROPERTY', undefined],
    ['UNKNOWN_PROPERTY', undefined],
    ['UNKNOWN_NODE_TYPE', 'a'],
    ['UNKNOWN_FIELD', 'b'],
    ['INVALID_FILTER', 'b'],
    ['UNKNOWN_VARIABLE', 'c'],
    ['UNKNOWN_VARIABLE', 'c'],
  ]);
});

it('warns of what has no effect', () => {
  const codes = (document) => compile(document).warnings.map(({ code }) => code);
  expect(codes({ name: 'f' })).toEqual(['NO_TRIGGER']);
  expect(codes(onOrder({ eventType: 'ChangedEvent', sourceFields: ['qty'] }))).toEqual(['IGNORED_PROPERTY']);
});
