import type { Type } from '@nestjs/common';
import { InboxController } from './inbox.controller.js';
import { ReportsController } from './reports.controller.js';

export const DELIVERY_CONTROLLERS: Type[] = [InboxController, ReportsController];
