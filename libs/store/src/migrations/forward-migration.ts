import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Migrations go forward only: going back would drop what users have stored. */
export abstract class ForwardMigration implements MigrationInterface {
  protected abstract readonly sql: string;

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(this.sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Headrace migrations cannot be reverted; restore a backup instead'));
  }
}
