import { compileExpression, compileTemplate, getPath, hasPlaceholder, type ValueObject } from '@app/expression';
import type { FlowDocument } from '../document/flow-document.js';
import { HeadraceError } from '../errors.js';
import type { Model } from '../model/model.js';
import { compileFilter, type ValueSource } from '../query/filter.js';
import { allOf, Bindings, type Condition } from '../query/statement.js';
import { CONTEXT_NAMES } from '../run/context.js';
import type { CompiledTrigger, RowScope } from './compiled-flow.js';
import type { DataScope } from './data-scope.js';
import type { Diagnostics } from './diagnostics.js';

function readContext(source: string) {
  const compiled = compileExpression(source, { resolveName: (name) => [name] });
  const unknown = compiled.references.find(([name = '']) => !CONTEXT_NAMES.includes(name));
  if (unknown) {
    const message = `The dataScope is applied to the form's row before any node runs, so it cannot read "${unknown[0]}"`;
    throw new HeadraceError('INVALID_FILTER', message);
  }
  return (context: ValueObject) => compiled.evaluate(context);
}

const SOURCE: ValueSource<ValueObject> = {
  template: (value) => (hasPlaceholder(value) ? compileTemplate(value, readContext, 'null') : undefined),
  variable: readContext,
};

function rowScopeOf(model: Model, dataScope: DataScope): RowScope | undefined {
  const bindings = new Bindings<ValueObject>();
  const scope = compileFilter(dataScope.filterFor(model), { model, bindings, source: SOURCE, purpose: 'read' });
  if (!scope) return undefined;
  const byKey = model.key.map((field): Condition => {
    const slot = bindings.add({ type: field.type, list: false }, (context) =>
      getPath(context, ['Previous', field.name]),
    );
    return { kind: 'compare', field, operator: '=', slot };
  });
  return {
    statement: { kind: 'count', model, slots: bindings.slots, where: allOf(...byKey, scope), atMost: 1 },
    bind: (context) => bindings.bind(context),
  };
}

/** A form's caller names a row that is read outside the flow's nodes, and must be inside the `dataScope` all the same. */
export function compileRowScopes(
  { flowType }: FlowDocument,
  triggers: readonly CompiledTrigger[],
  dataScope: DataScope,
  diagnostics: Diagnostics,
): Map<string, RowScope> {
  const scopes = new Map<string, RowScope>();
  if (flowType !== 'OnchangeFlow' && flowType !== 'FormFlow') return scopes;
  for (const model of new Set(triggers.flatMap(({ model }) => model ?? []))) {
    const scope = diagnostics.attempt(() => rowScopeOf(model, dataScope));
    if (scope) scopes.set(model.name, scope);
  }
  return scopes;
}
