import fc from 'fast-check';
import { readSnapshotText } from '../../src/model/snapshot-text.js';
import { readSnapshot, writeSnapshot } from '../../src/rollout/snapshot.js';
import { clusterHealth, moduleHealth } from '../../src/status/health.js';
import { reportsByCluster, toSighting } from '../../src/status/reports.js';
import { status } from '../../src/status/status.js';
import { tableRows } from '../../src/status/table.js';
import { snapshotOf } from '../rollout/snapshots.js';
import { tempDir } from '../support/cleanup.js';
import { git, TestFleet } from '../support/fleet.js';
import { kymaStatus } from './kyma-status.js';

const NOW = '2027-01-05T10:00:00Z';
const READY = { name: 'keda', wanted: '1.0.0', rendered: '1.0.0-a', applied: '1.0.0-a', state: 'Ready', healthy: true };
const live = (...modules) => ({ name: 'dev', contact: 'live', modules });
const unmanaged = { wanted: 'unmanaged', rendered: 'unmanaged', applied: undefined, healthy: false };

test.each([
  ['ready', {}],
  ['ready', { wanted: '1.0.0-rc.1', rendered: '1.0.0-rc.1-a', applied: '1.0.0-rc.1-a' }],
  ['pending', { wanted: '1.1.0' }],
  ['pending', { rendered: '1.0.0-b' }],
  ['pending', { applied: undefined, state: undefined, healthy: false }],
  ['pending', { wanted: 'removed', rendered: 'removed' }],
  ['waiting', { wanted: '1.1.0', hold: { kind: 'wave' } }],
  ['held', { wanted: '0.9.0', state: 'Warning', hold: { kind: 'downgrade' } }],
  ['failing', { state: 'Error', healthy: false, hold: { kind: 'wave' } }],
  ['failing', { state: 'Warning', healthy: false }],
  ['progressing', { state: 'Processing', healthy: false }],
  ['removing', { state: 'Deleting', healthy: false }],
  ['blocked', { state: 'Deleting', healthy: false, blockers: { count: 1, named: [] } }],
  ['unmanaged', { ...unmanaged, state: 'Unmanaged' }],
])('a module is %s with %j', (health, changes) => {
  expect(moduleHealth({ ...READY, ...changes }, live())).toBe(health);
});

test('a cluster is as bad as its worst module, or its own state', () => {
  expect(clusterHealth(live(READY, { ...READY, wanted: '2.0.0' }))).toBe('pending');
  expect(clusterHealth({ ...live(READY), state: 'Error' })).toBe('failing');
  expect(clusterHealth({ ...live(READY), contact: 'stale' })).toBe('stale');
});

test('the table shows hashes where only they differ', () => {
  expect(tableRows([live({ ...READY, rendered: '1.0.0-b' })], false)[0].slice(3, 5)).toEqual(['1.0.0-b', '1.0.0-a']);
});

test("an unknown channel shows as the cluster's error, with the old version (lifecycle-manager#2841)", async () => {
  const fleet = new TestFleet().module('keda', '1.0.0').channels('keda', { regular: '1.0.0' });
  await fleet.cluster('dev', ['keda']).deliver();
  fleet.write('status.json', snapshotOf(fleet, ['dev'], { at: NOW })).cluster('dev', ['keda'], { channel: 'fast' });
  const { clusters } = await status({ source: fleet.source, out: fleet.out, offline: true, now: new Date(NOW) });
  expect(tableRows(clusters, false).map((row) => row.slice(1))).toEqual([
    ['-', '-', '-', '-', '-', 'held', expect.stringContaining('has no channel "fast". Its channels: regular.')],
    ['keda', '-', '1.0.0', '1.0.0', 'yes', 'ready', ''],
  ]);
});

test('a removed module is shown until the cluster no longer lists it', async () => {
  const fleet = new TestFleet().module('keda', '1.0.0');
  await fleet.cluster('dev', ['keda']).deliver();
  await fleet
    .write('status.json', snapshotOf(fleet, ['dev'], { at: NOW }))
    .cluster('dev', [])
    .deliver();
  const options = { source: fleet.source, out: fleet.out, offline: true, now: new Date(NOW) };
  expect((await status(options)).clusters[0].modules).toMatchObject([{ wanted: 'removed', rendered: 'removed' }]);
  fleet.write('status.json', snapshotOf(fleet, ['dev'], { at: NOW, cluster: { modules: [] } }));
  expect((await status(options)).clusters[0].modules).toEqual([]);
});

test('what is rendered can come from the output branch', async () => {
  const fleet = new TestFleet().module('keda', '1.0.0').cluster('dev', ['keda']);
  const remote = tempDir();
  git(remote, 'init', '--bare');
  await fleet.deliver({ push: true, remote });
  const options = { source: fleet.module('keda', '1.1.0').source, out: tempDir(), offline: true };
  expect((await status(options)).warnings).toMatchObject([{ code: 'no-output' }]);
  const { clusters } = await status({ ...options, base: 'rendered', remote });
  expect(clusters[0].modules).toMatchObject([{ wanted: '1.1.0', rendered: fleet.entry('dev', 'keda').revision }]);
});

describe("a cluster's answer", () => {
  const earlier = { reportOn: () => undefined, clusterAt: (context) => context };
  const kyma = (uid, status = kymaStatus([{ name: 'keda', revision: '1.0.0-a' }], { heartbeat: NOW })) => ({
    metadata: { name: 'default', uid, annotations: { 'kyma-gitops/cluster': 'dev' } },
    status,
  });
  const sighting = (context, answer) => toSighting({ context, at: new Date(NOW), ...answer }, earlier);

  test("counts for nothing where the CR is lifecycle-manager's", () => {
    const foreign = { ...kyma('1'), metadata: { name: 'default' } };
    expect(sighting('a', { kymas: [foreign] }).report).toMatchObject({ name: 'a', contact: 'no-agent', modules: [] });
    expect(sighting('a', { kymas: [foreign, kyma('2')] }).report).toMatchObject({ name: 'dev', contact: 'live' });
  });

  test('comes before the silence of another context for it', () => {
    const sightings = [sighting('dev', { failure: 'No answer.' }), sighting('vpn', { kymas: [kyma('1')] })];
    expect(reportsByCluster(sightings).get('dev')).toMatchObject({ context: 'vpn', contact: 'live' });
  });

  test('is not believed where another cluster gives the same name', () => {
    const asked = (...uids) => reportsByCluster(uids.map((uid, i) => sighting(`c${i}`, { kymas: [kyma(uid)] })));
    expect(asked('1', '1').get('dev').contact).toBe('live');
    expect(asked('1', '2').get('dev')).toMatchObject({ contact: 'unknown', modules: [] });
  });

  test('makes a valid snapshot, whatever is in it', () => {
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom(NOW, '0000-00-00', '2027-13-45T99:00:00Z', `Removal is blocked by ${'9'.repeat(400)} objects: .`),
    );
    const module = fc.record(
      { name: odd, state: odd, version: odd, message: odd, manifest: odd },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(fc.array(module), odd, odd, odd, (modules, heartbeat, changedAt, state) => {
        const named = modules.map((fields) => ({ name: 'keda', revision: '1.0.0-a', ...fields }));
        const { report } = sighting('a', { kymas: [kyma('1', kymaStatus(named, { heartbeat, changedAt, state }))] });
        expect(readSnapshotText({ file: 's.json', text: writeSnapshot([report]) }).flatMap(readSnapshot)).toEqual([
          report,
        ]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
