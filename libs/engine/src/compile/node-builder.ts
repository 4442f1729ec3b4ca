import {
  compileTemplate,
  compileText,
  wholePlaceholder,
  type Evaluator,
  type NullInText,
  type Value,
  type ValueObject,
} from '@app/expression';
import type { FlowDocument } from '../document/flow-document.js';
import { outcomeOfSignal, type ExceptionSignal, type Outcome } from '../node/outcome.js';
import { Body } from '../run/body.js';
import type { Run } from '../run/run.js';
import type { FlowEffects } from './compiled-flow.js';
import { DataBuilder, type DataEnvironment } from './data-builder.js';
import type { Diagnostics } from './diagnostics.js';
import type { Vantage, Variables } from './variables.js';

export const returnSlotOf = (loop: string): string => `${loop}:returned`;

export interface FlowEnvironment extends DataEnvironment {
  readonly variables: Variables;
  readonly effects: FlowEffects;
  readonly stages: FlowDocument['stageList'];
}

/**
 * What a node compiles its parameters with. Each method takes the parameter's name, reports faults there,
 * and goes on, so that one publish finds them all.
 */
export class NodeBuilder {
  readonly data: DataBuilder;

  constructor(
    private readonly flow: FlowEnvironment,
    private readonly vantage: Vantage,
  ) {
    this.data = new DataBuilder(flow, this);
  }

  get ref(): string {
    return this.vantage.vertex.ref;
  }

  get stages(): FlowDocument['stageList'] {
    return this.flow.stages;
  }

  at(...path: string[]): Diagnostics {
    return this.vantage.diagnostics.at(path);
  }

  /** A bare expression, written without braces. */
  expression(param: string, source: string): Evaluator<Run> {
    if (wholePlaceholder(source) !== undefined) {
      this.at(param).fault('SYNTAX_ERROR', 'An expression is written without {{ }}', 'Remove the braces.');
      return () => null;
    }
    return this.flow.variables.expression(source, { ...this.vantage, diagnostics: this.at(param) });
  }

  /** An expression that may be left blank. */
  condition(param: string, source: string | undefined): Evaluator<Run> | undefined {
    return source?.trim() ? this.expression(param, source) : undefined;
  }

  /** Any JSON value with `{{ }}` placeholders at any depth. */
  template(param: string, template: Value, nullInText?: NullInText): Evaluator<Run> {
    return (
      this.at(param).attempt(() => compileTemplate(template, this.placeholders(param), nullInText)) ?? (() => null)
    );
  }

  objectTemplate(param: string, template: ValueObject): (run: Run) => ValueObject {
    return this.template(param, template) as (run: Run) => ValueObject;
  }

  text(param: string, text: string): (run: Run) => string {
    return this.at(param).attempt(() => compileText(text, this.placeholders(param))) ?? (() => '');
  }

  /** A parameter that must be exactly one placeholder. */
  variable(param: string, template: string): Evaluator<Run> {
    if (wholePlaceholder(template) === undefined) {
      this.at(param).fault(
        'INVALID_PROPERTY',
        'Expected one {{ placeholder }}',
        'Write it like "{{ TriggerParams.id }}".',
      );
    }
    return this.template(param, template);
  }

  /** An `exceptionSignal` with its `exceptionMessage`. */
  signal(signal: ExceptionSignal, message = ''): (run: Run) => Outcome {
    if (signal === 'ThrowException' && message.trim() === '') {
      this.at('exceptionMessage').fault('INVALID_PROPERTY', 'ThrowException needs a message', 'Say what went wrong.');
    }
    const text = this.text('exceptionMessage', message);
    return (run) => outcomeOfSignal(signal, text(run));
  }

  /** Declares the properties of this node's result, so that a misspelt one is a fault. */
  yields(properties: readonly string[]): void {
    this.flow.variables.declareShape(this.vantage.vertex, properties);
  }

  /** The way to run the node's `childNodes`, and where in the NodeContext their return value goes. */
  body(): { body: Body; returnSlot: string } {
    return { body: new Body(this.ref), returnSlot: returnSlotOf(this.ref) };
  }

  /** Gives the node's children a variable, and returns its key in the NodeContext. */
  local(param: string, name: string): string {
    return this.flow.variables.declareLocal(this.vantage.vertex, name, this.at(param));
  }

  /** Declares something outside the document, which a publish then looks for. */
  dependsOn(
    kind: 'subflows' | 'taskHandlers' | 'credentials' | 'robots',
    param: string,
    name: string,
    types?: readonly string[],
  ): void {
    const { path, node } = this.vantage.vertex;
    this.flow.effects[kind].push({
      name,
      types,
      path: [...path, 'nodeParams', param],
      node: node.key ?? node.id ?? node.name,
    });
  }

  private placeholders(param: string): (source: string) => Evaluator<Run> {
    const vantage = { ...this.vantage, diagnostics: this.at(param) };
    return (source) => this.flow.variables.placeholder(source, vantage);
  }
}
