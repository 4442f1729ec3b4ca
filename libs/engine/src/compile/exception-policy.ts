import { isEmpty, type Value } from '@app/expression';
import type { ExceptionPolicy } from '../document/flow-document.js';
import type { CompiledNode } from './compiled-flow.js';
import type { NodeBuilder } from './node-builder.js';

const FIRES_ON: Record<ExceptionPolicy['exceptionWhen'], (result: Value) => boolean> = {
  ResultIsEmpty: isEmpty,
  ResultIsEmptyOrZero: (result) => result === 0 || isEmpty(result),
  ResultIsNotEmpty: (result) => !isEmpty(result),
  ResultIsFalse: (result) => result === false || result === null,
  ResultIsTrue: (result) => result === true,
};

/** A policy judges the result of a node that succeeded. It catches no errors. */
export function compilePolicy(policy: ExceptionPolicy, build: NodeBuilder): CompiledNode['policy'] {
  const fires = FIRES_ON[policy.exceptionWhen];
  const signal = build.signal(policy.exceptionSignal, policy.exceptionMessage);
  return (run, result) => (fires(result) ? signal(run) : undefined);
}
