import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { ProblemError } from '../../src/problem/problem.js';
import { MaintenancePolicy } from '../../src/rollout/policy.js';
import { formatInstant, MINUTE } from '../../src/schema/time.js';
import { decodeText } from '../../src/yaml/decode.js';
import { writeYamlStream } from '../../src/yaml/write.js';
import { corpusPath, describeWith } from '../support/optional.js';

const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const region = (name) => ({ 'kyma-project.io/region': name });
const weekly = (days, begin, end, rest = {}) => ({ days: days.split(' '), begin, end, ...rest });
const forAll = (...windows) => ({ rules: [{ selector: {}, windows }] });

function read(policy, minRemaining = 20 * MINUTE) {
  const text = typeof policy === 'string' ? policy : JSON.stringify(policy, null, 2);
  return new MaintenancePolicy(decodeText('policy.json', Buffer.from(text)), minRemaining);
}

/** `open`, `never`, or when the next window begins. */
function stateAt(policy, time, labels = {}) {
  const window = read(policy).nextWindow(labels, Date.parse(time));
  return !window ? 'never' : window.begin <= Date.parse(time) ? 'open' : formatInstant(window.begin);
}

// 2027-01-09 is a Saturday.
describe('a weekly window', () => {
  test.each([
    ['2027-01-09T20:59:59Z', '2027-01-09T21:00:00Z'],
    ['2027-01-09T21:00:00Z', 'open'],
    ['2027-01-09T23:39:59Z', 'open'],
    ['2027-01-09T23:40:00Z', '2027-01-16T21:00:00Z'],
  ])('on Saturday from 21:00 to midnight, at %s: %s', (time, state) => {
    expect(stateAt({ default: weekly('Sat', '21:00:00+00:00', '00:00:00+00:00') }, time)).toBe(state);
  });

  test('stays open past midnight', () => {
    expect(stateAt(forAll(weekly('Sat', '22:00:00Z', '02:00:00Z')), '2027-01-10T00:30:00Z')).toBe('open');
  });

  test('hides none that is listed after it', () => {
    const policy = forAll(weekly('Sat', '21:00Z', '23:00Z'), weekly('Wed', '10:00Z', '12:00Z'));
    expect(stateAt(policy, '2027-01-06T10:30:00Z')).toBe('open');
    expect(stateAt(policy, '2027-01-05T00:00:00Z')).toBe('2027-01-06T10:00:00Z');
  });

  test('that lasts all day, every day, never closes', () => {
    const policy = forAll({ days: DAYS, begin: '01:00:00Z', end: '01:00:00Z' });
    for (const clock of ['00:50', '01:00', '13:00']) expect(stateAt(policy, `2027-01-05T${clock}:00Z`)).toBe('open');
  });

  test('has its days at its own offset', () => {
    expect(stateAt(forAll(weekly('Sun', '01:00+13:00', '03:00+13:00')), '2027-01-09T12:30:00Z')).toBe('open');
    expect(stateAt(forAll(weekly('Fri', '20:00-08:00', '22:00-08:00')), '2027-01-09T04:30:00Z')).toBe('open');
    expect(stateAt(forAll(weekly('Sat', '23:00+05:30', '19:00Z')), '2027-01-09T18:45:00Z')).toBe(
      '2027-01-16T17:30:00Z',
    );
  });

  test('that is too short never opens, and the default does not stand in', () => {
    const policy = { ...forAll(weekly('Sat', '21:00Z', '21:20Z')), default: weekly('Sat', '00:00Z', '00:00Z') };
    expect(stateAt(policy, '2027-01-09T21:00:00Z')).toBe('never');
  });
});

describe('a named time zone', () => {
  const spanAt = (window, time) => {
    const { begin, end } = read({ timeZone: 'Europe/Berlin', default: window }).nextWindow({}, Date.parse(time));
    return `${formatInstant(begin)} ${formatInstant(end)}`;
  };

  // Berlin skips 02:00 to 03:00 on 28 March 2027, and has that hour twice on 31 October.
  test.each([
    ['winter', 'Sat', '21:00', '23:00', '2027-01-05', '2027-01-09T20:00:00Z 2027-01-09T22:00:00Z'],
    ['summer', 'Sat', '21:00', '23:00', '2027-07-06', '2027-07-10T19:00:00Z 2027-07-10T21:00:00Z'],
    ['a short night', 'Sat', '22:00', '04:00', '2027-03-23', '2027-03-27T21:00:00Z 2027-03-28T02:00:00Z'],
    ['a long night', 'Sat', '22:00', '04:00', '2027-10-26', '2027-10-30T20:00:00Z 2027-10-31T03:00:00Z'],
    ['a skipped hour', 'Sun', '02:00', '03:00', '2027-03-23', '2027-04-04T00:00:00Z 2027-04-04T01:00:00Z'],
    ['a skipped beginning', 'Sun', '02:30', '05:00', '2027-03-23', '2027-03-28T01:30:00Z 2027-03-28T03:00:00Z'],
    ['a repeated beginning', 'Sun', '02:30', '04:00', '2027-10-26', '2027-10-31T00:30:00Z 2027-10-31T03:00:00Z'],
  ])('follows the clocks through %s', (_, day, begin, end, from, span) => {
    expect(spanAt(weekly(day, begin, end), from)).toBe(span);
  });

  test("of a window or a rule comes before the policy's, and an offset before all", () => {
    const tokyo = { timeZone: 'Asia/Tokyo' };
    const once = { begin: '2027-07-01T09:00', end: '2027-07-01T10:00' };
    expect(spanAt({ ...once, ...tokyo }, '2027-01-05')).toBe('2027-07-01T00:00:00Z 2027-07-01T01:00:00Z');
    expect(spanAt(weekly('Sat', '21:00Z', '23:00Z'), '2027-01-05')).toContain('2027-01-09T21:00:00Z');
    const policy = { timeZone: 'UTC', rules: [{ selector: {}, ...tokyo, windows: [once] }] };
    expect(stateAt(policy, '2027-01-05')).toBe('2027-07-01T00:00:00Z');
  });

  test('opens a window exactly while the wall clock is within it', () => {
    const zones = ['Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu', 'Pacific/Kiritimati'];
    // Whole hours from 04:00 to 22:00, which no clock change in these zones skips or repeats.
    const hour = fc.integer({ min: 4, max: 22 });
    const changes = ['2027-03-28', '2027-04-04', '2027-09-05', '2027-10-03', '2027-10-31'].map(Date.parse);
    const time = fc.tuple(fc.constantFrom(...changes), fc.integer({ min: -2000, max: 2000 }));
    const days = fc.subarray(DAYS, { minLength: 1 });
    fc.assert(
      fc.property(fc.constantFrom(...zones), days, hour, hour, time, (timeZone, days, begin, end, [near, minutes]) => {
        const now = near + minutes * MINUTE;
        const format = { timeZone, weekday: 'short', hour: 'numeric', hourCycle: 'h23' };
        const [, day, shown] = /(\w{3}),? (\d+)/.exec(new Date(now).toLocaleString('en-US', format));
        const today = days.includes(day) && +shown >= begin && (+shown < end || end <= begin);
        const yesterday = days.includes(DAYS.at(DAYS.indexOf(day) - 1)) && end <= begin && +shown < end;
        const clock = (hours) => `${String(hours).padStart(2, '0')}:00`;
        const window = read({ default: { days, begin: clock(begin), end: clock(end), timeZone } }, 0).nextWindow(
          {},
          now,
        );
        expect(window.begin <= now).toBe(today || yesterday);
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});

describe('rules', () => {
  const once = (day) => [{ begin: `2027-02-${day}T00:00:00Z`, end: `2027-02-${day}T04:00:00Z` }];
  const policy = {
    rules: [
      { match: { plan: 'aws', region: 'eu-', platformRegion: '' }, windows: once('01') },
      { match: { region: '(?i)^US-[[:alpha:]]+-\\d\\z' }, windows: once('02') },
      { match: { region: '.*' }, windows: once('03') },
      { selector: { matchLabels: { 'kyma-gitops/cluster': 'shop' } }, windows: once('04') },
      { match: {}, windows: once('05') },
    ],
    default: once('28')[0],
  };

  test.each([
    [{ ...region('eu-west-1'), 'kyma-project.io/broker-plan-name': 'azure' }, '01'],
    [region('us-east-1'), '02'],
    [region('us-east-12'), '03'],
    [{ 'kyma-gitops/cluster': 'shop' }, '04'],
    [{ ...region(''), 'kyma-project.io/platform-region': 'cf' }, '28'],
  ])('give %j the window on day %s', (labels, day) => {
    expect(stateAt(policy, '2027-01-05', labels)).toBe(`2027-02-${day}T00:00:00Z`);
  });

  test('whose windows are over lead to the default, not to a later rule', () => {
    expect(stateAt(policy, '2027-02-01T05:00:00Z', region('eu-1'))).toBe('2027-02-28T00:00:00Z');
  });

  test('cannot hang on a pattern that backtracks', () => {
    const slow = { rules: [{ match: { region: '^(a+)+$' }, windows: once('01') }] };
    expect(stateAt(slow, '2027-01-05', region(`${'a'.repeat(62)}b`))).toBe('never');
  });
});

describe('the file', () => {
  const policy = { rules: [{ match: { region: 'eu' }, windows: [weekly('Sat', '21:00:00Z', '23:00:00Z')] }] };
  const json = JSON.stringify(policy, null, '\t');

  test.each([
    ['JSON with tabs, a BOM and CRLF', `\ufeff${json.replaceAll('\n', '\r\n')}`],
    ['YAML between empty documents', `---\n---\n${writeYamlStream([policy])}---\n`],
    ['keys in any case', json.replace(/"\w+":/g, (key) => key.toUpperCase())],
    ['nulls', { default: null, rules: [{ ...policy.rules[0], match: { plan: null, region: 'eu' } }] }],
    ['whole day names', json.replace('Sat', 'saturday')],
    ['dates on a weekly window', json.replace(/"(2\d:)/g, '"2020-01-01T$1')],
    ['a dumped ConfigMap', writeYamlStream([{ apiVersion: 'v1', kind: 'ConfigMap', data: { 'policy.json': json } }])],
  ])('may be %s', (_, text) => {
    expect(stateAt(text, '2027-01-05', region('eu'))).toBe('2027-01-09T21:00:00Z');
  });

  test.each([
    ['', /:1:1: The policy is empty/],
    ['{}\n---\n{}', /:3:1: The policy must be one document/],
    ['[]', /must be a mapping/],
    ['rules: []\nRules: []', /:2:1: "rules" is given twice/],
    [{ rules: [{ match: { regoin: 'eu' } }] }, /:5:9: .*Did you mean "region"/],
    [{ rules: [{ match: { region: 'eu(?=x)' } }] }, /:5:9: This is no regular expression/],
    [{ rules: [{ match: {}, selector: {} }] }, /match or selector/],
    [{ default: weekly('Sat Sta', '21:00Z', '23:00Z') }, /:5:7: "Sta" is no day/],
    [{ default: weekly('Sat', '21:00', '23:00Z') }, /:6:5: "21:00" has no offset/],
    [{ default: weekly('Sat', '21:00Z', '24:00Z') }, /:7:5: .*Use a time such as/],
    [{ default: weekly('Sat', '21:00Z', '23:00', { timeZone: 'UTC' }) }, /Drop one of them/],
    [{ default: weekly('Sat', '21:00', '23:00', { timeZone: 'Europe/Bonn' }) }, /:8:5: "Europe\/Bonn" is no time zone/],
    [{ timeZone: 'BST' }, /is no time zone/],
    [{ default: { begin: '21:00Z', end: '23:00Z' } }, /has no date/],
    [{ default: { begin: '2027-02-30T21:00Z', end: '2027-03-05T21:00Z' } }, /There is no day 2027-02-30/],
    [{ default: { days: ['Sat'] } }, /needs the field "begin"/],
    [{ kind: 'ConfigMap', data: {} }, /has no policy/],
  ])('%j is refused', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test('gives a window or a placed error, however it is damaged', () => {
    const rich = {
      timeZone: 'Europe/Berlin',
      rules: [
        ...policy.rules,
        { selector: {}, windows: [{ begin: '2027-02-01T01:00', end: '2027-02-01T05:00+01:00' }] },
      ],
      default: weekly('Mon Tue', '02:30:00.5', '01:00', { timeZone: 'America/Santiago' }),
    };
    const text = JSON.stringify(rich);
    const tokens = [...text.matchAll(/"[^"]*"|\[\]|\{\}/g)];
    const odd = fc.constantFrom('__proto__', 'constructor', 'kind', '0000-01-01T00:00+23:59', '9999-12-31T23:59', '(');
    const swap = fc
      .tuple(fc.constantFrom(...tokens), fc.oneof(fc.jsonValue({ maxDepth: 2 }), odd))
      .map(
        ([{ 0: old, index }, value]) => text.slice(0, index) + JSON.stringify(value) + text.slice(index + old.length),
      );
    const splice = fc
      .tuple(fc.nat(text.length), fc.nat(2), fc.oneof(fc.string({ maxLength: 2 }), fc.nat(99)))
      .map(([index, length, insert]) => text.slice(0, index) + insert + text.slice(index + length));
    const now = Date.parse('2027-01-05');
    const outcomes = new Set();
    fc.assert(
      fc.property(fc.oneof(swap, splice), (damaged) => {
        let window;
        try {
          window = read(damaged).nextWindow(region('eu'), now);
        } catch (error) {
          if (!(error instanceof ProblemError)) throw error;
          outcomes.add('refused');
          return error.problems.every(({ position }) => position.line > 0);
        }
        outcomes.add('read');
        return !window || (window.begin < window.end && now < window.end);
      }),
      { seed: 1, numRuns: 3000 },
    );
    expect(outcomes.size).toBe(2);
  });
});

describeWith('corpus')("lifecycle-manager's own policies", () => {
  const file = (name) => readFileSync(corpusPath('kymas/maintenance-windows', name), 'utf8');
  const trial = { 'kyma-project.io/broker-plan-name': 'trial' };

  test.each([
    ['policy.json', trial, '2027-01-05T00:45:00Z', 'open'],
    ['policy.json', region('eu-west-1'), '2027-01-05', '2027-01-09T21:00:00Z'],
    ['policy.json', region('ap-south-1'), '2027-01-05', '2027-01-09T14:00:00Z'],
    ['policy.json', region('us-east-1'), '2027-01-05', '2027-01-10T14:00:00Z'],
    ['policy.json', region('me-central-1'), '2027-01-05', '2027-01-08T17:00:00Z'],
    ['policy.json', {}, '2027-01-09T22:45:00Z', '2027-01-16T21:00:00Z'],
    ['ruleset-1.json', region('uksouth'), '2024-10-10T22:05:00Z', 'open'],
    ['ruleset-1.json', { 'kyma-project.io/global-account-id': 'sup-er-ga-case' }, '2024-11-01', '2024-12-08T20:00:00Z'],
    ['ruleset-1.json', region('uksouth'), '2024-12-10T22:05:00Z', '2024-12-14T20:00:00Z'],
    ['ruleset-2.json', trial, '2027-01-05', 'never'],
  ])('%s gives %j at %s: %s', (name, labels, time, state) => {
    expect(stateAt(file(name), time, labels)).toBe(state);
  });

  test('a window that ends before it begins gets a warning', () => {
    expect(read(file('ruleset-1.json')).warnings).toMatchObject([{ code: 'empty-window' }]);
  });
});
