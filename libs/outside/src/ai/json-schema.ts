import { HeadraceError, LIMITS, messageOf } from '@app/engine';
import { parseJson, stringifyJson, type Value, type ValueObject } from '@app/expression';
import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { RE2JS } from 're2js';

const LISTED_FAULTS = 5;
const FENCED = /^```(?:json)?\n([^]*)```$/;

/** What a model writes must not be able to stall the process, so patterns run in linear time. */
function linearRegExp(pattern: string) {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  // Ajv tells patterns apart by their text.
  return { test: (text: string) => compiled.matcher(text).find(), toString: () => pattern };
}

const describeFault = ({ instancePath, message, params }: ErrorObject): string =>
  [instancePath, message, JSON.stringify(params.additionalProperty ?? params.allowedValues)].filter(Boolean).join(' ');

/** A JSON Schema (2020-12) that a model's text has to fit. */
export class JsonSchema {
  /** As it goes into a request. */
  readonly plain: Record<string, unknown>;
  private readonly validate: ValidateFunction;

  /** Throws if the schema is faulty or has an unknown keyword, which would check nothing. */
  constructor(schema: ValueObject) {
    const { $schema, ...plain } = JSON.parse(stringifyJson(schema)) as Record<string, unknown>;
    this.plain = plain;
    const ajv = new Ajv2020({
      allErrors: true,
      ownProperties: true,
      logger: false,
      // Compiling the meta-schema is slow, and each keyword checks its own value anyway.
      meta: false,
      validateSchema: false,
      multipleOfPrecision: 9,
      code: { regExp: Object.assign(linearRegExp, { code: 'linearRegExp' }) },
    });
    formats.default(ajv, { mode: 'fast' });
    try {
      if ('$async' in plain) throw new Error('unknown keyword: "$async"');
      this.validate = ajv.compile(plain);
    } catch (error) {
      throw new HeadraceError('INVALID_VALUE', `Not a usable JSON Schema: ${messageOf(error)}`);
    }
  }

  /** The value, with all its digits, or what is wrong with it. Models like to put a Markdown fence around it. */
  read(text: string): { value: Value } | { fault: string } {
    const json = FENCED.exec(text.trim())?.[1] ?? text;
    let value: Value;
    try {
      value = parseJson(json, LIMITS.bodyDepth);
    } catch {
      return { fault: 'it is not valid JSON' };
    }
    if (this.validate(JSON.parse(json))) return { value };
    return { fault: this.validate.errors!.slice(0, LISTED_FAULTS).map(describeFault).join('; ') };
  }
}
