/** What to write in place of functions that Softa has, or that people try, and we leave out. */
const INSTEAD: readonly (readonly [RegExp, string])[] = [
  [/^eval$/, 'Data is never evaluated. Write the expression itself.'],
  [/^(?:print|println|p|pst)$/, "Expressions cannot print. Turn on the flow's debugMode to see each node's values."],
  [/^assert$/, 'Use a ValidateData node.'],
  [/^rand$/, 'An expression gives the same result on a retry. Derive a number from the data, as in id % 100.'],
  [/^CronUtils\./, 'Give a cron trigger its schedule, which is checked at publish. Test other text with =~.'],
  [/^StringTools\.is[A-Z]/, 'Test the name with a pattern: name =~ /[a-z][a-zA-Z0-9]*/.'],
  [
    /^seq\.(?:eq|neq|gt|ge|lt|le|and|or|nil|exists)$/,
    'It works only in place of a lambda, as in filter(xs, seq.gt(3)). Or write the lambda: x => x > 3.',
  ],
  [/^(?:len|length|size)$/, 'Write count(x).'],
  [/^(?:number|int|parseInt|parseFloat)$/i, 'Write decimal(x), or long(x) to drop the fraction.'],
  [/^(?:coalesce|ifnull|nvl)$/i, 'Write x ?? fallback.'],
  [/^not$/, 'Write !x.'],
  [/^return$/, 'Write one expression; its value is the result.'],
  [/^seq\.array(?:_of)?$/, 'Write a list: [1, 2].'],
  [/^comparator$/, "Write sort_by(xs, x => x.amount, 'desc')."],
  [
    /^LocalDate(?:Time)?\.with$|^TemporalAdjusters\./,
    'Write LocalDate.withDayOfMonth(d, 1), or with LocalDate.lengthOfMonth(d) for the last day.',
  ],
  [/^LocalDateTime\.at(?:Zone|Offset)$/, "Write from_zone(d, 'Europe/Paris')."],
  [
    /^LocalDate(?:Time)?\.(?:to|of)(?:EpochSecond|Instant)$/,
    'Write to_epoch_ms(d), from_epoch_ms(ms) or to_zone(d, zone).',
  ],
  [/^LocalDateTime\.\w+Nanos?$/, 'The finest unit is ChronoUnit.MILLIS: LocalDateTime.plus(d, 5, ChronoUnit.MILLIS).'],
  [/^LocalDate\.datesUntil$/, "Write map(range(0, ChronoUnit.between('DAYS', a, b)), n => LocalDate.plusDays(a, n))."],
  [/^ZoneId\.of$/, "Pass the zone's name itself: LocalDate.now('Europe/Paris')."],
];

export function insteadOf(name: string): string | undefined {
  return INSTEAD.find(([pattern]) => pattern.test(name))?.[1];
}
