import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Shop1798761600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE SCHEMA shop;
      CREATE TABLE shop.customer (
        id serial PRIMARY KEY,
        tier text NOT NULL,
        discount numeric NOT NULL DEFAULT 0,
        points integer NOT NULL DEFAULT 0
      );
      CREATE TABLE shop.orders (
        id serial PRIMARY KEY,
        customer_id integer NOT NULL REFERENCES shop.customer,
        status text NOT NULL DEFAULT 'NEW',
        total numeric NOT NULL,
        net numeric
      );
      CREATE TABLE shop.audit (id bigserial PRIMARY KEY, order_id integer NOT NULL, net numeric NOT NULL, note text NOT NULL);

      INSERT INTO shop.customer (tier, discount) VALUES ('gold', 0.15), ('basic', 0);
      INSERT INTO shop.orders (customer_id, total) VALUES (1, 120.50), (2, 800)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA shop CASCADE');
  }
}
