import { isObject, type Value } from '@app/expression';
import type { Diagnostics } from '../compile/diagnostics.js';
import {
  BOOKKEEPING,
  configSchema,
  edgeSchema,
  nodeSchema,
  triggerSchema,
  type FlowDocument,
} from './flow-document.js';

/** Stands in for a node type that could not be read, so that the node's key still resolves. */
export const UNREADABLE = '';

const withoutBookkeeping = (input: Value): Value =>
  isObject(input) ? Object.fromEntries(Object.entries(input).filter(([key]) => !BOOKKEEPING.includes(key))) : input;

export function nodeLabel(node: Value): string | undefined {
  if (!isObject(node)) return undefined;
  return [node.key, node.id, node.name]
    .find((label) => typeof label === 'string' || typeof label === 'number')
    ?.toString();
}

/** Checks a document's shape. What can be read of a faulty one is returned, so that its other faults are found too. */
export function readDocument(input: Value, diagnostics: Diagnostics): FlowDocument | undefined {
  const config = diagnostics.parse(configSchema, withoutBookkeeping(input), { name: 'unnamed' });
  if (!config) return undefined;
  const triggerList = config.triggerList.map((trigger, index) =>
    diagnostics.at(['triggerList', index]).parse(triggerSchema, withoutBookkeeping(trigger), { eventType: 'ApiEvent' }),
  );
  const nodeList = config.nodeList.map((node, index) =>
    diagnostics
      .at(['nodeList', index], nodeLabel(node))
      .parse(nodeSchema, withoutBookkeeping(node), { nodeType: UNREADABLE }),
  );
  const edgeList = config.edgeList.map((edge, index) =>
    diagnostics.at(['edgeList', index]).parse(edgeSchema, withoutBookkeeping(edge)),
  );
  const allRead = <T>(list: (T | undefined)[]): list is T[] => !list.includes(undefined);
  return allRead(triggerList) && allRead(nodeList) && allRead(edgeList)
    ? { ...config, triggerList, nodeList, edgeList }
    : undefined;
}
