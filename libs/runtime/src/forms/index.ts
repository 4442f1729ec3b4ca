export { Forms, submissionSchema, type Submission } from './forms.js';
export { onchange, onchangeSchema, type OnchangeRequest } from './onchange.js';
