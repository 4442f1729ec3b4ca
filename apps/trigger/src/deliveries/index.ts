import type { Type } from '@nestjs/common';

export const DELIVERY_CONTROLLERS: Type[] = [];
