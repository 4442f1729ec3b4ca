import { between, fromZone, toDateTime, toZone, UNITS } from '../values/calendar.js';
import { convert, type ValueType } from '../values/convert.js';
import { formatDate, parseDate } from '../values/date-pattern.js';
import { DateTime } from '../values/temporal.js';
import { datePattern, moment, unit, zone } from './date-parameters.js';
import { any, define, defineWithClock, integer, optional, text, type FunctionTable } from './define.js';

export const DATE_CONSTANTS = new Map(Object.keys(UNITS).map((name) => [`ChronoUnit.${name}`, name]));

const conversion = (type: ValueType) => define([any], (value) => convert(text.read(value) ?? value, type));

export const DATE_FUNCTIONS: FunctionTable = {
  now: defineWithClock([], (now) => now.epochMs),
  sysdate: defineWithClock([], (now) => now),
  today: defineWithClock([optional(zone)], (now, where) => toZone(now, where).toDate()),
  date: conversion('Date'),
  time: conversion('Time'),
  datetime: conversion('DateTime'),
  to_zone: define([moment, zone], toZone),
  from_zone: define([moment, zone], fromZone),
  to_epoch_ms: define([moment], (value) => toDateTime(value).toInstant().epochMs),
  from_epoch_ms: define([integer], (ms) => DateTime.fromEpochMs(ms)),
  date_to_string: define([moment, datePattern, optional(zone)], formatDate),
  string_to_date: define([text, datePattern], parseDate),
  'DateTimeFormatter.ofPattern': define([datePattern], (pattern) => pattern.source),
  'ChronoUnit.between': define([unit, moment, moment], between),
};
