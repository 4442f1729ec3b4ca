import type { FlowDocument, NodeDocument } from '../document/flow-document.js';
import { fieldOfInput } from '../document/form-input.js';
import type { Model, Models } from '../model/model.js';

/** The variable that holds the row on which a form is a button. */
export const FORM_ROW = 'Row';

/** The model on whose rows a form is a button. */
export const buttonModelOf = ({ flowType, triggerList }: FlowDocument): string | undefined =>
  flowType === 'FormFlow' ? triggerList[0]?.sourceModel : undefined;

/** A form's inputs as the one model of its TriggerParams, so that a mistyped name is a fault. */
export function inputModelsOf({ name, inputs }: FlowDocument): Model[] | undefined {
  if (!inputs) return undefined;
  const fields = new Map(inputs.map((input) => [input.name, fieldOfInput(input)]));
  const ripples = { insert: false, update: false, delete: false };
  return [{ name, schema: '', table: '', isView: true, fields, key: [], sensitiveFields: [], ripples }];
}

/** The name of the top-level node at which the edges begin, if edges decide there. */
function startOfEdges({ nodeList, edgeList, places }: FlowDocument): string | undefined {
  const isEnd = ({ key, id }: NodeDocument, end: 'source' | 'target') =>
    edgeList.some((edge) => [edge[end], edge[`${end}Id`]].some((name) => name && (name === key || name === id)));
  const start = nodeList
    .filter(({ parentId = '0' }, index) => parentId === '0' && places[index]!.parent === undefined)
    .toSorted((a, b) => a.sequence - b.sequence)
    .find((node) => isEnd(node, 'source') && !isEnd(node, 'target'));
  return start?.key ?? start?.id;
}

/** A button's row is read by a first node like any other, and so is locked, scoped, batched and traced like any other. */
export function withRowNode(document: FlowDocument, models: Models): FlowDocument {
  const model = models.get(buttonModelOf(document) ?? '');
  if (!model?.key[0]) return document;
  const node: NodeDocument = {
    key: FORM_ROW,
    nodeType: 'GetData',
    sequence: Number.MIN_SAFE_INTEGER,
    nodeParams: {
      modelName: model.name,
      getDataType: 'SingleRow',
      filters: [model.key[0].name, '=', '{{ SourceRowId }}'],
    },
    exceptionPolicy: {
      exceptionWhen: 'ResultIsEmpty',
      exceptionSignal: 'ThrowException',
      exceptionMessage: `There is no ${model.name} with the id {{ SourceRowId }}`,
    },
  };
  const target = startOfEdges(document);
  return {
    ...document,
    nodeList: [...document.nodeList, node],
    places: [...document.places, { path: ['triggerList', 0, 'sourceModel'] }],
    edgeList: target === undefined ? document.edgeList : [...document.edgeList, { source: FORM_ROW, target }],
  };
}
