import { Body, Controller, Get, NotFoundException, Param, ParseIntPipe, Patch } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Repository } from 'typeorm';
import { z } from 'zod';
import { Order } from './entities.js';

const change = z
  .strictObject({
    total: z.union([z.number().transform(String), z.string().regex(/^-?\d+(\.\d+)?$/)]),
    status: z.string(),
  })
  .partial()
  .refine((fields) => Object.keys(fields).length > 0, 'Give total or status');

/** Ordinary TypeORM code that knows nothing of flows. */
@Controller('orders')
export class OrdersController {
  constructor(@InjectRepository(Order) private readonly orders: Repository<Order>) {}

  @Get(':id')
  async get(@Param('id', ParseIntPipe) id: number): Promise<Order> {
    const order = await this.orders.findOneBy({ id });
    if (!order) throw new NotFoundException(`There is no order ${id}`);
    return order;
  }

  @Patch(':id')
  async update(
    @Param('id', ParseIntPipe) id: number,
    @Body({ schema: change }) fields: z.output<typeof change>,
  ): Promise<Order> {
    await this.orders.update({ id }, fields);
    return this.get(id);
  }
}
