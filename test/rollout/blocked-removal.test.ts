import { TestFleet } from '../support/fleet.js';
import { snapshotOf } from './snapshots.js';

const NOW = '2027-01-05T10:00:00Z';
const BLOCKED = { state: 'Deleting', healthy: false, blockers: { count: 1, named: ['ScaledObject team-a/web'] } };

/** keda 1.0.0 is being removed, and its channel has moved to 1.1.0. */
async function removing({ settings = {}, entry = {} } = {}) {
  const fleet = new TestFleet(settings).module('keda', '1.0.0').module('keda', '1.1.0');
  const next = async (time = NOW) => {
    await fleet.deliver({ now: new Date(time) });
    return fleet.entry('prod', 'keda');
  };
  fleet.channels('keda', { regular: '1.0.0' }).cluster('prod', [{ name: 'keda', ...entry }]);
  const { revision: installed } = await next();
  fleet.cluster('prod', []);
  await next();
  const report = (module, rest = {}) =>
    fleet.write(
      'status.json',
      snapshotOf(fleet, ['prod'], { at: NOW, module: { applied: installed, ...module }, ...rest }),
    );
  return { fleet: fleet.channels('keda', { regular: '1.1.0' }), next, report };
}

test('the operator is upgraded while user objects block its removal (lifecycle-manager#833)', async () => {
  const { fleet, next, report } = await removing();
  report(BLOCKED);
  const upgraded = await next();
  expect(upgraded).toMatchObject({ intent: 'remove', version: '1.1.0', revision: expect.stringMatching(/^1\.1\.0-/) });

  // Until the cluster is seen to have the revision, the marker would take it away again.
  expect(await next()).toEqual(upgraded);
  expect(await next('2027-01-06T10:00:00Z')).toEqual(upgraded);
  report({}, { cluster: { contact: 'unreachable', modules: [] } });
  expect(await next()).toEqual(upgraded);

  report({ ...BLOCKED, applied: upgraded.revision });
  const resumed = await next();
  expect(resumed).toEqual({ ...upgraded, revision: undefined });
  expect(await next()).toEqual(resumed);
  expect(Object.keys(fleet.files()).filter((path) => path.startsWith('modules/keda/1.'))).toEqual([]);
});

test('the removal resumes without the upgrade once nothing blocks it', async () => {
  const { next, report } = await removing();
  report(BLOCKED);
  expect(await next()).toHaveProperty('revision');
  report({ state: 'Deleting', healthy: false });
  expect(await next()).not.toHaveProperty('revision');
});

test.each([
  ['nothing blocks', ({ report }) => report({ state: 'Deleting', healthy: false })],
  ['the snapshot is old', ({ report }) => report(BLOCKED, { at: '2027-01-05T08:00:00Z' })],
  ['the channel stayed', ({ report }) => report(BLOCKED).channels('keda', { regular: '1.0.0' })],
  [
    'the channel went back',
    ({ report }) => report(BLOCKED).module('keda', '0.9.0').channels('keda', { regular: '0.9.0' }),
  ],
  ['the channel is gone', ({ report }) => report(BLOCKED).channels('keda', { fast: '1.1.0' })],
  ['the module is gone', ({ report }) => report(BLOCKED).remove('modules/keda')],
  ['the version was pinned', ({ report }) => report(BLOCKED), { version: '1.0.0' }],
])('the marker stays where %s', async (_, change, entry = {}) => {
  const removal = await removing({ entry });
  const marker = removal.fleet.entry('prod', 'keda');
  change(removal);
  expect(await removal.next()).toEqual(marker);
});

test('the upgrade waits for its window, and the removal goes on as approved', async () => {
  const { fleet, next, report } = await removing();
  fleet.settings({ maintenancePolicy: 'policy.yaml', removals: [{ module: 'keda', deleteVolumes: true }] });
  fleet.write('policy.yaml', { default: { days: ['Tue'], begin: '10:30Z', end: '12:00Z' } });
  report(BLOCKED).module('keda', '1.1.0', { requiresDowntime: true });
  const waiting = await next();
  expect(waiting).toMatchObject({ intent: 'remove', version: '1.0.0', hold: 'window', deleteVolumes: true });
  expect(waiting).not.toHaveProperty('revision');
  expect(await next('2027-01-05T10:30:00Z')).toMatchObject({ intent: 'remove', version: '1.1.0' });
});

test('an upgrade by hand lasts for as long as the settings say', async () => {
  const { fleet, next, report } = await removing();
  fleet.settings({ removals: [{ module: 'keda', upgrade: true }] });
  const { revision } = await next();
  report({ ...BLOCKED, applied: revision });
  expect((await next()).revision).toBe(revision);
  fleet.settings({});
  expect(await next()).not.toHaveProperty('revision');
});
