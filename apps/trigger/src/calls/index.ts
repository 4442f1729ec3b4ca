import type { Type } from '@nestjs/common';
import { CredentialsController } from './credentials.controller.js';
import { RobotsController } from './robots.controller.js';

export const CALL_CONTROLLERS: Type[] = [CredentialsController, RobotsController];
