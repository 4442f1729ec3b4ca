import { ForwardMigration } from './forward-migration.js';

export class Deliveries1798761600005 extends ForwardMigration {
  protected readonly sql = 'SELECT';
}
