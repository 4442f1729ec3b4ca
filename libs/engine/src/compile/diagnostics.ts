import { ExpressionError, isObject } from '@app/expression';
import type { z } from 'zod';
import { parseOptions, pathText, withoutNulls } from '../document/schema-parts.js';
import { HeadraceError, UnknownNameError } from '../errors.js';

export interface Diagnostic {
  code: string;
  /** Where in the document, such as `nodeList[2].nodeParams.expression`. */
  path: string;
  /** The key, id or name of the node at fault. */
  node?: string;
  message: string;
  hint: string;
}

const LISTED_FAULTS = 20;

export function describeFaults(faults: readonly Diagnostic[]): string {
  const lines = faults.slice(0, LISTED_FAULTS).map(({ path, node, message, hint }) => {
    const place = [path, node === undefined ? '' : `(${node})`].join(' ').trim();
    return `${place ? `${place}: ` : ''}${message.replace(/\.$/, '')}. ${hint}`;
  });
  return lines.join('\n') + (faults.length > LISTED_FAULTS ? `\n... and ${faults.length - LISTED_FAULTS} more` : '');
}

/** A flow cannot be published. `faults` holds every reason. */
export class InvalidFlowError extends HeadraceError {
  constructor(readonly faults: readonly Diagnostic[]) {
    super('INVALID_FLOW', describeFaults(faults));
  }
}

const DEFAULT_HINT = 'See docs/flows.md for the accepted forms.';

/** Collects faults and warnings, each with its place in the document. */
export class Diagnostics {
  constructor(
    readonly faults: Diagnostic[] = [],
    readonly warnings: Diagnostic[] = [],
    private readonly path: readonly PropertyKey[] = [],
    private readonly node?: string,
  ) {}

  at(path: readonly PropertyKey[], node = this.node): Diagnostics {
    return new Diagnostics(this.faults, this.warnings, [...this.path, ...path], node);
  }

  fault(code: string, message: string, hint = DEFAULT_HINT): void {
    this.faults.push({ code, path: pathText(this.path), node: this.node, message, hint });
  }

  warn(code: string, message: string, hint: string): void {
    this.warnings.push({ code, path: pathText(this.path), node: this.node, message, hint });
  }

  /** Runs one check, and reports what it throws as a fault here. */
  attempt<T>(check: () => T): T | undefined {
    try {
      return check();
    } catch (error) {
      if (error instanceof UnknownNameError) this.fault(error.code, error.problem, error.hint);
      else if (error instanceof HeadraceError) this.fault(error.code, error.message);
      else if (error instanceof ExpressionError) {
        const code = { SYNTAX: 'SYNTAX_ERROR', LIMIT: 'LIMIT_EXCEEDED', EVALUATION: 'EXPRESSION_ERROR' }[
          error.code as string
        ];
        this.fault(code ?? error.code, error.message, error.hint ?? 'See docs/expressions.md for the language.');
      } else throw error;
      return undefined;
    }
  }

  /** Parses an object. Faulty properties are reported, then replaced by `fallbacks` or their defaults. */
  parse<T>(schema: z.ZodType<T>, input: unknown, fallbacks: object = {}): T | undefined {
    const given = withoutNulls(input);
    const result = schema.safeParse(given, parseOptions);
    if (result.success) return result.data;

    const faulty = new Set<PropertyKey | undefined>();
    for (const issue of result.error.issues) {
      const unknown = issue.code === 'unrecognized_keys';
      // One issue holds all the unknown properties of its object.
      for (const text of unknown ? issue.message.split(/ (?=Unknown property ")/) : [issue.message]) {
        const [, message = text, hint] = /^(Unknown \w+ ".*?")\. (.*)$/s.exec(text) ?? [];
        this.at(issue.path).fault(unknown ? 'UNKNOWN_PROPERTY' : 'INVALID_PROPERTY', message, hint);
      }
      for (const key of unknown && issue.path.length === 0 ? issue.keys : [issue.path[0]]) faulty.add(key);
    }
    if (!isObject(given)) return undefined;
    const sound = Object.fromEntries(Object.entries(given).filter(([key]) => !faulty.has(key)));
    return schema.safeParse({ ...fallbacks, ...sound }).data;
  }
}
