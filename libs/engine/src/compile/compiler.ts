import type { FlowDocument } from '../document/flow-document.js';
import { UNREADABLE } from '../document/read-document.js';
import { suggest } from '../errors.js';
import type { Models } from '../model/model.js';
import type { NodeDefinition, NodeHandler, NodeRegistry } from '../node/definition.js';
import type { CompiledFlow, CompiledNode, FlowEffects } from './compiled-flow.js';
import { DataScope } from './data-scope.js';
import type { Diagnostics } from './diagnostics.js';
import { compilePolicy } from './exception-policy.js';
import { compileControl } from './flow-control.js';
import { buildGraph, type Vertex } from './graph.js';
import { NodeBuilder, type FlowEnvironment } from './node-builder.js';
import { compileTriggers } from './triggers.js';
import { Variables } from './variables.js';

export interface CompilerEnvironment {
  readonly registry: NodeRegistry;
  readonly models: Models;
}

const unusable: NodeHandler = () => ({ kind: 'fail', code: 'FLOW_BROKEN', message: 'This node did not compile' });

function definitionOf(
  { node, diagnostics }: Vertex,
  registry: NodeRegistry,
  readonly: boolean,
): NodeDefinition | undefined {
  const definition = registry.get(node.nodeType);
  if (!definition && node.nodeType !== UNREADABLE) {
    const types = registry.list().map(({ type }) => type);
    diagnostics
      .at(['nodeType'])
      .fault('UNKNOWN_NODE_TYPE', `Unknown node type "${node.nodeType}"`, suggest(node.nodeType, types));
  }
  if (readonly && definition?.effects?.includes('writes')) {
    diagnostics.fault(
      'READONLY_FLOW',
      `${node.nodeType} writes, which a readonly flow or a ValidationFlow cannot`,
      'Remove the node, or make this an AutomatedFlow that is not readonly.',
    );
  }
  if (node.childNodes?.length || (node.parentId ?? '0') !== '0') {
    diagnostics.fault(
      'INVALID_PROPERTY',
      'No registered node type has child nodes',
      'Put every node in nodeList, without parentId.',
    );
  }
  return definition;
}

function compileNode(
  vertex: Vertex,
  rank: number,
  definition: NodeDefinition | undefined,
  flow: FlowEnvironment,
): CompiledNode {
  const { node, ref, diagnostics } = vertex;
  const inputs: (readonly string[])[] = [];
  const builder = (at: Diagnostics, afterNode: boolean) =>
    new NodeBuilder(flow, { vertex, afterNode, inputs, diagnostics: at });

  const atParams = diagnostics.at(['nodeParams']);
  const params = definition && atParams.parse(definition.params, node.nodeParams);
  const handler =
    params === undefined ? undefined : atParams.attempt(() => definition?.compile(params, builder(atParams, false)));
  const effects = definition?.effects ?? ['calls-out'];
  if (effects.includes('calls-out')) flow.effects.callsOut = true;
  return {
    ref,
    rank,
    inputs,
    id: node.id,
    type: node.nodeType,
    hasEffects: effects.length > 0,
    handler: handler ?? unusable,
    condition: builder(diagnostics, false).condition('nodeCondition', node.nodeCondition),
    policy:
      node.exceptionPolicy && compilePolicy(node.exceptionPolicy, builder(diagnostics.at(['exceptionPolicy']), true)),
    edges: vertex.outgoing.map((edge) => ({
      target: edge.target.ref,
      condition: builder(edge.diagnostics, true).condition('condition', edge.condition),
    })),
  };
}

/** Compiles a document to closures. The result may be run only if `diagnostics` has no faults. */
export function compileFlow(
  document: FlowDocument,
  { registry, models }: CompilerEnvironment,
  diagnostics: Diagnostics,
): CompiledFlow {
  const validates = document.flowType === 'ValidationFlow';
  const readonly = document.readonly || validates;
  // A validation that ran after the commit could not refuse anything.
  const sync = document.sync || validates;
  const triggers = compileTriggers(document, models, diagnostics);
  const graph = buildGraph(document, diagnostics);

  const onRowsOnly = triggers.every(({ operations, model }) => operations.length > 0 && model);
  const rowModels = onRowsOnly ? triggers.flatMap(({ model }) => model ?? []) : undefined;
  const sourceModels = new Set(triggers.flatMap(({ modelName }) => modelName ?? []));
  const effects: FlowEffects = { statements: [], subflows: [], taskHandlers: [], callsOut: false };
  const flow: FlowEnvironment = {
    models,
    effects,
    sourceModel: sourceModels.size === 1 ? [...sourceModels][0] : undefined,
    variables: new Variables(graph, rowModels),
    dataScope: new DataScope(document.dataScope, diagnostics.at(['dataScope'])),
  };
  const nodes = graph.order.map((vertex, rank) =>
    compileNode(vertex, rank, definitionOf(vertex, registry, readonly), flow),
  );
  flow.dataScope.checkUsed();
  if (triggers.length === 0) diagnostics.warn('NO_TRIGGER', 'Nothing starts this flow', 'Add an entry to triggerList.');

  return {
    document,
    readonly,
    triggers,
    effects,
    sync,
    control: compileControl(document, sync, rowModels, diagnostics),
    nodes: new Map(nodes.map((node) => [node.ref, node])),
    start: nodes[0]?.ref,
  };
}
