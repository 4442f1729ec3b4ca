import type { Type } from '@nestjs/common';

export const CALL_CONTROLLERS: Type[] = [];
