import { evaluationError, ExpressionError, syntaxError } from '../errors.js';
import type { Definition, Parameter } from '../functions/define.js';
import { findFunction, FUNCTIONS } from '../functions/index.js';
import { dottedName, type Node, type NodeOf } from '../syntax/ast.js';
import { equals } from '../values/compare.js';
import { NULL_HINT } from '../values/operators.js';
import { describe, type Value, type ValueObject } from '../values/value.js';
import type { Compiler } from './compiler.js';
import type { Closure } from './paths.js';
import { expandPredicate } from './predicates.js';

type Argument = (scope: ValueObject) => unknown;

export function compileCall(node: NodeOf<'CallExpression'>, compiler: Compiler): Closure {
  const name = dottedName(node.callee);
  if (name === undefined) {
    throw syntaxError('Only a named function can be called', 'Values have no methods: write string.trim(x).');
  }
  if (name === 'changed') return compileChanged(node.arguments, compiler);

  const definition = findFunction(name);
  const { parameters, run } = definition;
  checkCount(name, definition, node.arguments.length);
  const args = node.arguments.map((argument, index) => {
    const parameter = parameters[Math.min(index, parameters.length - 1)]!;
    return compileArgument(`Argument ${index + 1} of ${name}`, parameter, argument, compiler);
  });
  if (definition.readsClock) args.unshift(compiler.read(['NOW']));

  const [first, second] = args;
  if (first && args.length === 1) return (scope) => run(first(scope));
  if (first && second && args.length === 2) return (scope) => run(first(scope), second(scope));
  return (scope) => run(...args.map((argument) => argument(scope)));
}

/** Runs a check on a literal while compiling, so that its fault shows at publish. */
export function checkEarly<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof ExpressionError && error.code === 'EVALUATION'
      ? syntaxError(error.message, error.hint)
      : error;
  }
}

function checkCount(name: string, { parameters }: Definition, count: number): void {
  const min = parameters.filter((parameter) => parameter.occurs === undefined).length;
  const max = parameters.at(-1)?.occurs === 'repeated' ? Infinity : parameters.length;
  if (count >= min && count <= max) return;
  const range = max === min ? `${min}` : max === Infinity ? `at least ${min}` : `${min} to ${max}`;
  const signature = parameters.map(({ expects, occurs }) => (occurs ? `${expects} (${occurs})` : expects));
  throw syntaxError(
    `${name} takes ${range} argument${range === '1' || range === 'at least 1' ? '' : 's'}, not ${count}`,
    signature.length > 0 ? `It takes: ${signature.join('; ')}.` : undefined,
  );
}

function compileArgument(label: string, parameter: Parameter<unknown>, node: Node, compiler: Compiler): Argument {
  if (parameter.isLambda) {
    const lambda = node.type === 'Lambda' ? node : expandPredicate(node);
    if (!lambda) {
      const name = dottedName(node) ?? '';
      throw syntaxError(
        `${label} must be a lambda`,
        `Write it as x => ${FUNCTIONS.has(name) ? `${name}(x)` : 'x.amount'}.`,
      );
    }
    if (lambda.parameters.length > 2) throw syntaxError(`${label} is a lambda with more than 2 parameters`);
    return compiler.lambda(lambda);
  }

  const accept = (value: Value) => {
    const accepted = parameter.read(value);
    if (accepted !== undefined) return accepted;
    const hint = value === null ? NULL_HINT : parameter.hint;
    throw evaluationError(`${label} must be ${parameter.expects}, not ${describe(value)}`, hint);
  };
  const constant = compiler.constantOf(node);
  if (constant !== undefined) {
    const accepted = checkEarly(() => accept(constant));
    return () => accepted;
  }
  const evaluate = compiler.compile(node);
  return (scope) => accept(evaluate(scope));
}

/** The field must be a literal, because triggers learn from the references which fields to watch. */
function compileChanged([field, ...extra]: Node[], compiler: Compiler): Closure {
  if (field?.type !== 'Literal' || typeof field.value !== 'string' || extra.length > 0) {
    throw syntaxError('changed takes one field name in quotes', "Write changed('status').");
  }
  const current = compiler.read(['TriggerParams', field.value]);
  const previous = compiler.read(['Previous', field.value]);
  return (scope) => !equals(current(scope), previous(scope));
}
