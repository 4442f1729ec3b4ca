import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity({ schema: 'shop', name: 'customer' })
export class Customer {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('text')
  tier!: string;

  @Column('numeric')
  discount!: string;

  @Column('integer')
  points!: number;
}

@Entity({ schema: 'shop', name: 'orders' })
export class Order {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('integer', { name: 'customer_id' })
  customerId!: number;

  @Column('text', { default: 'NEW' })
  status!: string;

  @Column('numeric')
  total!: string;

  @Column('numeric', { nullable: true })
  net!: string | null;
}

@Entity({ schema: 'shop', name: 'audit' })
export class Audit {
  @PrimaryGeneratedColumn({ type: 'bigint' })
  id!: string;

  @Column('integer', { name: 'order_id' })
  orderId!: number;

  @Column('numeric')
  net!: string;

  @Column('text')
  note!: string;
}
