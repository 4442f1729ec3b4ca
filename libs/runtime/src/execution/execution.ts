import { assertWithinWriteLimit, type ExecutionResult } from '@app/data';
import {
  createContext,
  FlowError,
  HeadraceError,
  initialState,
  interpret,
  isWrite,
  LIMITS,
  Secrets,
  sensitiveSlotsOf,
  simpleKeyOf,
  toHeadraceError,
  type Clock,
  type CompiledFlow,
  type Run,
  type RunHost,
  type RunState,
  type Statement,
  type StatementResult,
  type WriteStatement,
} from '@app/engine';
import { toText, type Value, type ValueObject } from '@app/expression';
import type { Catalogue } from '../catalogue/catalogue.js';
import type { PlannedStatement } from '../catalogue/flow-plan.js';
import { TracedWork } from '../tracing.js';
import type { Cause, FlowStart, Origin, QueuedTask } from './flow-start.js';
import { keysIn, type Gateway } from './gateway.js';
import { concurrencyKeyOf } from './held-back.js';
import { passesCondition, typedParams } from './trigger-input.js';
import type { UnitOfWork } from './unit-of-work.js';

/** A run's place in a batch. Its sync subflows share it. */
export interface Seat {
  readonly unit: UnitOfWork;
  readonly gateway: Gateway;
  readonly number: number;
  wrote: boolean;
  subflows: number;
}

/** One attempt at one run, and the engine's host while it lasts. */
export class Execution implements Run, RunHost {
  readonly flow: CompiledFlow;
  readonly host: RunHost = this;
  readonly state: RunState;
  readonly secrets: Secrets;
  readonly asCause: Cause;
  readonly startMs = Date.now();
  endMs = this.startMs;
  attempts: number;
  error?: FlowError;
  failedNode?: string;
  isolate?: RunHost['isolate'];
  /** These take effect only if the run, or the node that made them, succeeds. */
  children: Execution[] = [];
  subflowStarts: FlowStart[] = [];
  tasks: QueuedTask[] = [];
  private seat!: Seat;
  private origin?: Origin;
  private span?: TracedWork;

  constructor(
    readonly start: FlowStart,
    private readonly catalogue: Catalogue,
    private readonly clock: Clock,
    private readonly parent?: Execution,
  ) {
    const { flow, modelName, rowId } = start;
    this.flow = flow.compiled;
    this.attempts = (start.event?.attempts ?? 0) + 1;
    this.state = start.state ?? initialState(this.flow, createContext(start, clock));
    this.asCause = { flow: flow.name, flowId: flow.id, runId: start.event?.id, model: modelName, rowId };
    this.secrets = parent?.secrets ?? new Secrets(start.secrets);
    // Parameters that are not a row may still be named like any model's sensitive field.
    for (const model of catalogue.sensitiveModels) {
      if (start.trigger?.operations.length && model.name !== modelName) continue;
      this.secrets.addRow(model, start.params);
      this.secrets.addRow(model, start.previous);
    }
  }

  get wrote(): boolean {
    return this.seat?.wrote === true;
  }

  /** Whether anything refers to this run, which then needs its id before it is stored. */
  get isCause(): boolean {
    return this.origin !== undefined;
  }

  /** The origin of whatever this run sets off. */
  consequence(): Origin {
    const { causes, actor, trace } = this.start;
    return (this.origin ??= { causes: [...causes, this.asCause], actor, trace: this.span?.carrier ?? trace });
  }

  /** Never throws: a failure is left in `error`. */
  async run(seat: Seat): Promise<void> {
    this.seat = seat;
    const { flow, trace, failure, event } = this.start;
    this.span = trace && new TracedWork(`flow ${flow.name}`, trace, { attributes: { 'headrace.run.id': event?.id } });
    const obstacle = failure ?? flow.breakage ?? this.chainTooDeep() ?? this.failedKey();
    const end = obstacle ? { error: obstacle, node: undefined } : await interpret(this);
    this.endMs = Date.now();
    if ('error' in end) this.fail(end.error, end.node);
    this.span?.end(this.error?.code);
  }

  /** A failure that came up from another flow keeps that flow's name and message. */
  fail(thrown: unknown, node?: string): void {
    const error = toHeadraceError(thrown);
    const { flow, modelName: model, rowId } = this.start;
    const place = error instanceof FlowError ? error : { flow: flow.name, node, model, rowId };
    const options = this.secrets.isEmpty && error.cause ? { cause: error.cause } : undefined;
    this.failedNode = node;
    this.error = FlowError.of(error.code, this.secrets.redactText(error.message), place, options);
  }

  execute(statement: Statement, values: Value[]): Promise<StatementResult> {
    const { gateway, number, unit } = this.seat;
    const planned = gateway.plan.statement(statement);
    if (planned.guard) unit.assertLocksAreSound(this.start.flow);
    if (isWrite(statement)) this.assertMayWrite(statement);
    if (statement.model.sensitiveFields.length > 0)
      for (const slot of sensitiveSlotsOf(statement)) this.secrets.add(values[slot]!);
    return gateway.request(number, planned, values).then((result) => {
      for (const row of result.rows) this.secrets.addRow(statement.model, row);
      if (isWrite(statement) && result.count > 0) this.noteWrite(statement, planned, values, result);
      return result;
    });
  }

  async startSubflow(name: string, given: ValueObject): Promise<Value> {
    const { flow, trigger, active } = this.catalogue.triggerNamed(name);
    if (!active) return null;
    const params = typedParams(trigger, given);
    const start: FlowStart = { flow, trigger, params, modelName: trigger.modelName, ...this.consequence() };
    if (!passesCondition(trigger, start, this.clock)) return null;
    if (++this.seat.subflows > LIMITS.subflowsPerRun) {
      throw new HeadraceError('LIMIT_EXCEEDED', `One run can start ${LIMITS.subflowsPerRun} subflows at most`);
    }
    if (!flow.compiled.sync) {
      this.subflowStarts.push({ ...start, secrets: this.secrets.within(params) });
      return true;
    }
    const child = new Execution(start, this.catalogue, this.clock, this);
    this.children.push(child);
    await child.run(this.seat);
    if (child.error) throw child.error;
    return child.state.returned;
  }

  enqueueTask(node: string, handler: string, params: ValueObject): void {
    const start = { flow: this.start.flow, params, secrets: this.secrets.within(params), ...this.consequence() };
    this.tasks.push({ handler, nodeId: this.flow.nodes.get(node)?.id, start });
  }

  warn(node: string, message: string): void {
    const { flow, rowId } = this.start;
    this.seat.unit.services.logger.warn({ flow: flow.name, node, rowId }, this.secrets.redactText(message));
  }

  private failedKey(): HeadraceError | undefined {
    const key = concurrencyKeyOf(this.start, this.clock);
    return typeof key === 'object' ? key : undefined;
  }

  private chainTooDeep(): HeadraceError | undefined {
    const { causes, flow } = this.start;
    if (causes.length < LIMITS.chainDepth) return undefined;
    const chain = [...causes.map((cause) => cause.flow), flow.name].join(' > ');
    return new HeadraceError(
      'CHAIN_TOO_DEEP',
      `A chain of flows can be ${LIMITS.chainDepth} runs long at most: ${chain}`,
    );
  }

  private assertMayWrite(statement: WriteStatement): void {
    if (this.flow.readonly) {
      throw new HeadraceError(
        'READONLY_FLOW',
        `The flow "${this.start.flow.name}" is readonly, so its subflows cannot write to ${statement.model.name}`,
      );
    }
    this.parent?.assertMayWrite(statement);
  }

  private noteWrite(
    statement: WriteStatement,
    { keySlot, watched }: PlannedStatement,
    values: Value[],
    result: ExecutionResult,
  ): void {
    const { model } = statement;
    const { unit } = this.seat;
    this.seat.wrote = true;
    assertWithinWriteLimit(model, result.count);
    if (!result.passesCheck)
      throw new HeadraceError('OUT_OF_SCOPE', `This would put a ${model.name} row outside the flow's dataScope`);
    if (!watched && !model.ripples[statement.kind] && !unit.simulation) return;

    const key = simpleKeyOf(model);
    const keys =
      keySlot !== undefined
        ? keysIn(values, keySlot)
        : (result.keys ?? (key ? result.rows.map((row) => toText(row[key.name]!)) : []));
    unit.authors.note(model, keys, this.consequence());
    unit.simulation?.noteWrite(this, statement, values, result, keys);
  }
}
