import type { Type } from '@nestjs/common';
import { ReportsController } from './reports.controller.js';

export const DELIVERY_CONTROLLERS: Type[] = [ReportsController];
