import { parseInput } from '@app/engine';
import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import type { z } from 'zod';

/** Not Nest's StandardSchemaValidationPipe, which silently deletes keys such as "constructor" from users' JSON data. */
export class SchemaPipe implements PipeTransform {
  transform(value: unknown, { schema, type }: ArgumentMetadata): unknown {
    return schema ? parseInput(schema as z.ZodType, value, `The ${type === 'param' ? 'path' : type}`) : value;
  }
}
