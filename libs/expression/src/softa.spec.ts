import { compileExpression, DateTime, type ExpressionError } from './index.js';
import { FUNCTIONS } from './functions/index.js';

const scope = { NOW: DateTime.parse('2024-02-10T10:20:30Z')!, 101: [{ q: 2 }], a: { xs: [{ q: 3 }] }, xs: [3, 1, 2] };

it.each([
  ['', 'count is_empty include map filter reduce sort reverse distinct concat group_by range tuple into zipmap'],
  ['', 'take_while drop_while str long double decimal bigint boolean type is_def min max cmp now sysdate'],
  ['', 'date_to_string string_to_date sum avg round DateTimeFormatter.ofPattern ChronoUnit.between'],
  ['string.', 'length contains startsWith endsWith substring indexOf split join replace_all replace_first'],
  ['math.', 'abs round floor ceil sqrt pow log log10 sin cos tan asin acos atan'],
  ['seq.', 'list set map get put add add_all remove keys vals contains_key min max every some not_any'],
  ['LocalDate.', 'now parse format plusDays minusDays plusMonths plusYears getYear isBefore isAfter toEpochDay'],
  ['LocalDateTime.', 'now parse format plusHours getMonthValue getDayOfMonth toLocalDate'],
  ['StringTools.', 'listToString integerListToString stringToList stringTrimToList stringToIntegerList humanize'],
  ['StringTools.', 'stringToLongList toCamelCase toUpperCamelCase toUnderscoreCase toUpperUnderscoreCase splitIdPath'],
  ['StringTools.', 'upperCaseFirstLetter lowerCaseFirstLetter httpToHttps httpsToHttp'],
])("has Softa's %s(%s)", (family, names) => {
  expect(names.split(' ').filter((name) => !FUNCTIONS.has(family + name))).toEqual([]);
});

it.each([
  ['[1e3, 0x10, 1M, 2N, nil, -2**2, 2**3**2, 7/2, 0.1+0.2]', [1000, 16, 1, 2, null, -4, 512, 3.5, 0.3]],
  ["[#101[0].q, #a.xs[0].q, a.xs[0]['q'], nil < 0, 'ab' =~ /a/]", [2, 3, 3, true, false]],
  ['reduce(xs, lambda(x, y) -> x + y end, 0)', 6],
  ['filter(xs, seq.or(seq.eq(1), seq.and(seq.ge(3), seq.le(3))))', [3, 1]],
  ["map(filter([{q: 1}, {q: 5}], seq.gt(3, 'q')), x => x.q)", [5]],
  ["[LocalDate.equals(today('UTC'), '2024-02-10'), LocalDate.withDayOfYear('2024-05-01', 60)]", [true, '2024-02-29']],
])('evaluates %s', (source, expected) => {
  expect(JSON.parse(JSON.stringify(compileExpression(source).evaluate(scope)))).toEqual(expected);
});

it.each([
  ...['a & 1', 'a | 1', 'a ^ 1', '~a', 'a << 1', 'a >> 1', 'a >>> 1'].map((source) => [source, 'no bitwise']),
  ...['a = 1', 'let b = 1; b', 'a += 1', 'a.b = 1', 'xs[0] = 1'].map((source) => [source, 'ComputeData']),
  ...['if (a) { 1 } else { 2 }', 'if a { 1 }', 'if(a) {1} elsif(b) {2}'].map((source) => [source, '? a : b']),
  ...['for x in xs { x }', 'while (true) { 1 }'].map((source) => [source, 'map, filter']),
  ...['return 1', 'return(1)', '1; 2', '{ 1 }', '{ a + 1 }'].map((source) => [source, 'one expression']),
  ['map(xs, lambda(x) -> return x; end)', 'one expression'],
  ['map(xs, lambda(x) -> let y = x; y end)', 'ComputeData'],
  ['lambda(x) -> x end', 'Pass it to a function'],
  ['map(xs, str)', 'x => str(x)'],
  ['map(xs, string.length)', 'x => string.length(x)'],
  ['reduce(xs, +, 0)', 'lambda'],
  ["a =~ /(x)/ ? $1 : ''", 'string.match'],
  ['a =~ /(?=x)/', 'lookaround'],
  ['1 ## why', 'description'],
  ['seq.gt(1)', 'lambda'],
  ["eval('1')", 'itself'],
  ['println(1)', 'debugMode'],
  ['assert(true)', 'ValidateData'],
  ['rand()', 'from the data'],
  ["CronUtils.cronValidator('')", 'cron trigger'],
  ["StringTools.isModelName('')", '=~'],
  ['seq.array(1)', '[1, 2]'],
  ['comparator(1)', 'sort_by'],
  ['LocalDate.with(a, 1)', 'withDayOfMonth'],
  ['LocalDateTime.atZone(a, 1)', 'from_zone'],
  ['LocalDateTime.toEpochSecond(a, 1)', 'to_epoch_ms'],
  ['LocalDateTime.plusNanos(a, 1)', 'ChronoUnit.MILLIS'],
  ['LocalDate.datesUntil(a, a)', 'range'],
  ['LocalDate.getChronology(a)', 'docs/expressions.md'],
  ['ChronoUnit.between(ChronoUnit.DECADES, a, a)', 'YEARS'],
])('refuses %s, and says what to write', (source, advice) => {
  let said = 'It compiles.';
  try {
    compileExpression(source);
  } catch (error) {
    said = `${(error as ExpressionError).message} ${(error as ExpressionError).hint}`;
  }
  expect(said).toContain(advice);
});
