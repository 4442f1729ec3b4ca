import { ForwardMigration } from './forward-migration.js';

export class Calls1798761600004 extends ForwardMigration {
  protected readonly sql = 'SELECT';
}
