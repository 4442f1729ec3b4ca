import type { Type } from '@nestjs/common';

export const FORM_CONTROLLERS: Type[] = [];
