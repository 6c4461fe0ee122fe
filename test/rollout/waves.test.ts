import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { decideFleet } from '../../src/fleet/decide.js';
import { openSource } from '../../src/fleet/source-checkout.js';
import { readOutput } from '../../src/output/previous.js';
import { folderTree } from '../../src/source/folder-tree.js';
import { deployment, filesIn, TestFleet } from '../support/fleet.js';
import { snapshotOf } from './snapshots.js';

const at = (clock) => `2027-01-05T${clock}:00Z`;
const tier = (name) => ({ matchLabels: { tier: name } });
const wavesWith = (canary = {}) => [
  { name: 'canary', selector: tier('dev'), ...canary },
  { name: 'staging', selector: tier('stage') },
  { name: 'prod', selector: tier('prod') },
];

/** Every cluster has keda 1.0.0, and the channel has just moved to 1.1.0. A name's first part is the tier. */
async function bumped({ clusters = ['dev', 'stage', 'prod'], canary = {}, settings = {} } = {}) {
  const fleet = new TestFleet({ waves: wavesWith(canary), ...settings }, { inGit: false });
  fleet.module('keda', '1.0.0').module('keda', '1.1.0').module('keda', '1.2.0').channels('keda', { regular: '1.0.0' });
  for (const name of clusters) fleet.cluster(name, ['keda'], { labels: { tier: name.split('-')[0] } });
  expect((await fleet.render()).errors).toEqual([]);
  return Object.assign(fleet.channels('keda', { regular: '1.1.0', fast: '1.2.0' }), {
    renderAt: (clock, options = {}) => fleet.render({ now: new Date(at(clock)), ...options }),
    versions: () => clusters.map((name) => fleet.entry(name, 'keda').version).join(' '),
    message: (name = 'stage') => fleet.entry(name, 'keda').message,
    report: (names, clock, { file = 'status/fleet.json', since = clock, ...changes } = {}) =>
      fleet.write(file, snapshotOf(fleet, names, { at: at(clock), since: at(since), ...changes })),
  });
}

async function canaryRendered(options = {}) {
  const fleet = await bumped(options);
  await fleet.renderAt('10:00');
  return fleet;
}

async function decisionAt(fleet, clock, cluster) {
  const checkout = await openSource(fleet);
  const options = { now: new Date(at(clock)), clusters: [cluster] };
  return (await decideFleet(checkout, readOutput(folderTree(fleet.out)), options)).plans[0].decisions[0];
}

test('a channel bump moves one wave for each snapshot', async () => {
  const fleet = await canaryRendered();
  expect(fleet.versions()).toBe('1.1.0 1.0.0 1.0.0');
  expect(fleet.entry('prod', 'keda').hold).toBe('wave');
  expect(fleet.message()).toMatch(
    /^kyma-gitops.yaml:\d+:\d+: keda 1.1.0 waits until a fresh snapshot shows wave canary/,
  );

  await fleet.report(['dev', 'stage', 'prod'], '10:10').renderAt('10:11');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
  await fleet.renderAt('10:12');
  expect(fleet.message('prod')).toContain('wave staging');

  const { warnings } = await fleet.report(['dev', 'stage'], '10:20').renderAt('10:21');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.1.0');
  expect(warnings).toEqual([]);
});

test('health at the previous revision opens nothing (argo-cd#29410)', async () => {
  const fleet = (await bumped()).report(['dev', 'stage', 'prod'], '09:59');
  await fleet.renderAt('10:00');
  await fleet.renderAt('10:01');
  expect(fleet.versions()).toBe('1.1.0 1.0.0 1.0.0');
});

test('new content under the same version starts again from the first wave', async () => {
  const fleet = await canaryRendered();
  await fleet.report(['dev'], '10:10').renderAt('10:10');
  const tried = fleet.entry('stage', 'keda').revision;
  fleet
    .report(['dev', 'stage'], '10:20')
    .module('keda', '1.1.0', { objects: [deployment('keda', 'example.com/new:1')] });
  await fleet.renderAt('10:20');
  await fleet.renderAt('10:21');
  expect(fleet.entry('dev', 'keda').revision).not.toBe(tried);
  expect(fleet.entry('stage', 'keda').revision).toBe(tried);
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
});

test.each([
  ['is too old', '09:59', {}],
  ['is from the future', '11:10', {}],
  ['could not reach the cluster', '11:00', { cluster: { contact: 'unreachable' } }],
  ['found a dead agent', '11:00', { cluster: { contact: 'stale' } }],
  ['has no time', '11:00', { cluster: { observedAt: undefined } }],
  ['lacks the module', '11:00', { cluster: { modules: [] } }],
  ['shows it in progress', '11:00', { module: { healthy: false, state: 'Processing' } }],
])('a snapshot that %s keeps the wave shut, and changes no file', async (_, clock, changes) => {
  const fleet = await canaryRendered();
  const { written, errors } = await fleet.report(['dev'], clock, changes).renderAt('11:00');
  expect({ written, errors }).toEqual({ written: [], errors: [] });
  expect(fleet.versions()).toBe('1.1.0 1.0.0 1.0.0');
});

test('snapshotMaxAge admits an older snapshot', async () => {
  const fleet = await canaryRendered({ settings: { snapshotMaxAge: '1h30m' } });
  await fleet.report(['dev'], '10:00').renderAt('11:30');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
});

test('a soak is proved by a later report, not by the clock', async () => {
  const fleet = await canaryRendered({ canary: { soak: '30m' } });
  await fleet.report(['dev'], '10:10', { since: '10:05' }).renderAt('10:10');
  expect(fleet.message()).toContain('still Ready after Tuesday 2027-01-05T10:35:00Z');
  expect((await decisionAt(fleet, '10:10', 'stage')).until).toEqual(new Date(at('10:35')));
  expect((await fleet.renderAt('10:50')).written).toEqual([]);

  fleet.report(['dev'], '10:36', { since: '10:05', cluster: { heartbeat: at('10:32') } });
  expect((await fleet.renderAt('10:50')).written).toEqual([]);
  await fleet.report(['dev'], '10:35', { since: '10:05' }).renderAt('10:50');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
});

describe('the failure budget', () => {
  const canaries = ['dev-1', 'dev-2', 'dev-3', 'dev-4'];
  const broken = { file: 'status/broken.json', module: { healthy: false, state: 'Error' } };

  test.each([
    [0, 1, 'halted'],
    [1, 1, 'open'],
    [1, 2, 'halted'],
    ['25%', 1, 'open'],
    ['49%', 2, 'halted'],
    [9, 4, 'halted'],
  ])('of %s with %d of 4 failing: %s', async (failureBudget, failing, outcome) => {
    const fleet = await canaryRendered({ clusters: [...canaries, 'stage'], canary: { failureBudget } });
    fleet.report(canaries.slice(failing), '10:10').report(canaries.slice(0, failing), '10:10', broken);
    await fleet.renderAt('10:10');
    expect(fleet.message() ?? 'open').toContain(outcome);
  });

  test('is spent by silent clusters too, which the reasons name', async () => {
    const fleet = await canaryRendered({ clusters: [...canaries, 'stage'], canary: { failureBudget: 1 } });
    fleet.report(['dev-1', 'dev-2'], '10:10').report(['dev-3'], '10:10', broken);
    const { next, reasons } = await decisionAt(fleet, '10:10', 'stage');
    expect(next.hold).toBe('wave');
    expect(reasons.at(-2).text).toBe('In wave canary, 2 of 4 clusters are Ready; failing: dev-3; silent: dev-4.');
  });
});

test('a failure in the first wave also stops the third', async () => {
  const fleet = await canaryRendered();
  await fleet.report(['dev'], '10:10').renderAt('10:10');
  fleet
    .report(['stage'], '10:20')
    .report(['dev'], '10:20', { file: 'b.json', module: { healthy: false, state: 'Error' } });
  await fleet.renderAt('10:20');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
  expect(fleet.message('prod')).toContain('is halted: wave canary');
});

test.each([
  ['a.json', 'z.json'],
  ['z.json', 'a.json'],
])('snapshots merge by time, with the good one in %s and the bad one in %s', async (good, bad) => {
  const fleet = await canaryRendered();
  const unreachable = { file: bad, cluster: { contact: 'unreachable', modules: [] } };
  for (const clock of ['10:11', '10:10']) {
    await fleet.report(['dev'], '10:10', { file: good }).report(['dev'], clock, unreachable).renderAt('10:12');
    expect(fleet.versions()).toBe('1.1.0 1.0.0 1.0.0');
  }
  await fleet.report(['dev'], '10:09', unreachable).renderAt('10:12');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
});

test.each([
  ['with a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['as YAML', (text) => JSON.parse(text)],
])('a snapshot saved %s counts', async (_, save) => {
  const fleet = await canaryRendered();
  await fleet.write('s.yaml', save(snapshotOf(fleet, ['dev'], { at: at('10:10') }))).renderAt('10:10');
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.0.0');
});

test.each([
  ['a wrong value', (text) => text.replace('"healthy":true', '"healthy":"yes"'), 'invalid-field', 2],
  ['an unknown kind', (text) => text.replace('StatusSnapshot', 'Snapshot'), 'near-miss', 1],
  ['a newer format', (text) => text.replace('/v1', '/v2'), 'newer-format', 1],
  ['its end cut off', (text) => text.slice(0, -20), 'yaml-syntax', 2],
])('a snapshot with %s is an error, and shuts the waves that another would open', async (_, damage, code, line) => {
  const fleet = (await canaryRendered()).report(['dev'], '10:10');
  const { errors } = await fleet.write('bad.json', damage(fleet.read('status/fleet.json'))).renderAt('10:10');
  expect(errors).toMatchObject([{ code, position: { file: 'bad.json', line } }]);
  expect(fleet.versions()).toBe('1.1.0 1.0.0 1.0.0');
});

describe('a wave that has not tried the version', () => {
  const dev = { labels: { tier: 'dev' } };

  test.each([
    ['pins the old one', (fleet) => fleet.cluster('dev', [{ name: 'keda', version: '1.0.0' }], dev), 'no cluster of'],
    ['lost its label', (fleet) => fleet.cluster('dev', ['keda']), 'has no clusters'],
    ['has an invalid spec', (fleet) => fleet.cluster('dev', ['keda'], { ...dev, channel: 7 }), 'fresh snapshot'],
    ['has no spec', (fleet) => fleet.remove('clusters/dev.yaml'), 'fresh snapshot'],
    [
      'is paused',
      (fleet) =>
        fleet.cluster('dev', ['keda'], {
          labels: { tier: 'dev', 'operator.kyma-project.io/skip-reconciliation': 'true' },
        }),
      'no cluster of',
    ],
  ])('stays shut where its cluster %s', async (_, change, message) => {
    const fleet = (await bumped()).report(['dev', 'stage', 'prod'], '10:00');
    await change(fleet).renderAt('10:00');
    expect(fleet.versions()).toBe('1.0.0 1.0.0 1.0.0');
    expect(fleet.message()).toContain(message);
  });

  test('stays shut where it gave the version up', async () => {
    const fleet = await canaryRendered();
    await fleet.cluster('dev', [{ name: 'keda', managed: false }], dev).renderAt('10:10');
    expect(fleet.message()).toContain('no cluster of wave canary takes it');
  });

  test('must be Ready where it is on a higher version', async () => {
    const fleet = (await bumped()).cluster('dev', ['keda'], { ...dev, channel: 'fast' });
    await fleet.renderAt('10:00');
    expect(fleet.versions()).toBe('1.2.0 1.0.0 1.0.0');
    await fleet.report(['dev'], '10:10').renderAt('10:10');
    expect(fleet.versions()).toBe('1.2.0 1.1.0 1.0.0');
  });

  test('is passed over where it lacks the module', async () => {
    const fleet = (await bumped({ clusters: ['stage', 'prod'] })).cluster('dev', [], dev);
    await fleet.renderAt('10:00');
    expect(fleet.versions()).toBe('1.1.0 1.0.0');
  });
});

test('a cluster that no wave picks goes last, and a first install never waits', async () => {
  const fleet = await bumped({ clusters: ['dev', 'stage', 'prod', 'other'] });
  fleet.cluster('new', ['keda'], { labels: { tier: 'prod' } });
  for (const clock of ['10:00', '10:10', '10:20']) await fleet.report(['dev', 'stage'], clock).renderAt(clock);
  expect(fleet.versions()).toBe('1.1.0 1.1.0 1.1.0 1.0.0');
  expect(fleet.entry('new', 'keda')).toMatchObject({ version: '1.1.0' });
  expect(fleet.message('other')).toContain('wave prod');
});

test('rendering one cluster gives the bytes of a full render, also where revisions differ by cluster', async () => {
  const mirrors = [{ from: 'registry.example.com', to: 'mirror.example.com', selector: tier('dev') }];
  const fleet = await bumped({ settings: { mirrors }, canary: { soak: '5m' } });
  const single = join(fleet.root, 'single');
  const outcomes = [];
  for (const [clock, since] of [['10:00'], ['10:10'], ['10:20', '10:10'], ['10:30', '10:20']]) {
    fleet.report(['dev', 'stage'], clock, { since });
    cpSync(fleet.out, single, { recursive: true });
    await fleet.renderAt(clock, { out: single, clusters: ['prod'] });
    await fleet.renderAt(clock);
    expect(filesIn(join(single, 'clusters/prod'))).toEqual(filesIn(join(fleet.out, 'clusters/prod')));
    outcomes.push(fleet.versions());
  }
  expect(outcomes).toEqual(['1.1.0 1.0.0 1.0.0', '1.1.0 1.0.0 1.0.0', '1.1.0 1.1.0 1.0.0', '1.1.0 1.1.0 1.1.0']);
});

test("other clusters' revisions are built only for a change that waits for them", async () => {
  const mirrors = [{ from: 'registry.example.com', to: 'mirror.example.com', selector: tier('dev') }];
  const fleet = await canaryRendered({ settings: { mirrors } });
  const buildsForProd = async () => {
    const tasks = [];
    await fleet.renderAt('10:10', { clusters: ['prod'], progress: (task) => tasks.push(task) });
    return tasks.filter((task) => task === 'Building module revisions').length;
  };
  expect(await buildsForProd()).toBe(2);
  fleet.channels('keda', { regular: '1.0.0' });
  expect(await buildsForProd()).toBe(1);
});

describe('an override', () => {
  const override = { module: 'keda', version: '1.1.0', reason: 'CVE-2027-0001', expires: at('12:00') };

  test('skips the queue for the clusters it picks, and is among the reasons', async () => {
    const fleet = await bumped({ settings: { overrides: [{ ...override, selector: tier('prod') }] } });
    expect((await decisionAt(fleet, '10:00', 'prod')).reasons.at(-1).text).toContain('"CVE-2027-0001"');
    await fleet.renderAt('10:00');
    expect(fleet.versions()).toBe('1.1.0 1.0.0 1.1.0');
    await fleet.renderAt('13:00');
    expect(fleet.versions()).toBe('1.1.0 1.0.0 1.1.0');
  });

  test.each([
    [{ expires: at('10:00') }, 'expired-override'],
    [{ version: '1.2.0' }, 'held-wave'],
    [{ module: 'kedda' }, 'idle-override'],
    [{ skip: ['windows'] }, 'held-wave'],
  ])('with %j lets nothing through', async (change, code) => {
    const fleet = await bumped({ settings: { overrides: [{ ...override, ...change }] } });
    expect((await fleet.renderAt('10:00')).warnings[0].code).toBe(code);
    expect(fleet.versions()).toBe('1.1.0 1.0.0 1.0.0');
  });
});

test.each([
  [{ waves: [{ name: 'a' }, { name: 'a' }] }, /The wave "a" is already listed/],
  [{ waves: [{ name: 'a', soak: 30 }] }, /a duration such as 30m/],
  [{ waves: [{ name: 'a', failureBudget: '100%' }] }, /from 0% to 99%/],
  [{ overrides: [{ module: 'a', version: '1.0.0', expires: at('10:00') }] }, /needs the field "reason"/],
  [{ overrides: [{ module: 'a', version: '1.0.0', reason: 'x', expires: '2027-01-05' }] }, /with its offset/],
  [{ overrides: [{ module: 'a', version: '1.0.0', reason: 'x', expires: '2027-02-30T00:00Z' }] }, /no day 2027-02-30/],
])('the settings %j are refused', async (settings, message) => {
  await expect(new TestFleet(settings, { inGit: false }).render()).rejects.toThrow(message);
});
