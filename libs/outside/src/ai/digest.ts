import { hash } from 'node:crypto';
import { stringifyJson, type Value } from '@app/expression';

/** A short name for what a model or a tool has said, by which a run that starts over recognises it. */
export const digestOf = (value: Value): string => hash('sha256', stringifyJson(value), 'base64url');
