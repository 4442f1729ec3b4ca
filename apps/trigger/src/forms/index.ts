import type { Type } from '@nestjs/common';
import { FormsController } from './forms.controller.js';
import { ImportController } from './import.controller.js';

export const FORM_CONTROLLERS: Type[] = [FormsController, ImportController];
