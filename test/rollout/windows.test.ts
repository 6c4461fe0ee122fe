import { IMPORTED_VERSIONS } from '../../src/model/imported-versions.js';
import { deployment, TestFleet } from '../support/fleet.js';

const SATURDAY_NIGHT = { default: { days: ['Sat'], begin: '21:00:00Z', end: '02:00:00Z' } };
const TUESDAY = '2027-01-05T10:00:00Z';
const IN_WINDOW = '2027-01-09T21:00:00Z';

/** The cluster has keda 1.0.0, and the channel has just moved to 1.1.0. */
async function bumped({ settings = {}, requiresDowntime = true } = {}) {
  const fleet = new TestFleet({ maintenancePolicy: 'policy.json', ...settings });
  fleet.write('policy.json', JSON.stringify(SATURDAY_NIGHT, null, 2)).cluster('prod', ['keda']);
  fleet.module('keda', '1.0.0', { requiresDowntime }).module('keda', '1.1.0', { requiresDowntime });
  await fleet.channels('keda', { regular: '1.0.0' }).deliver({ now: new Date(TUESDAY) });
  return Object.assign(fleet.channels('keda', { regular: '1.1.0' }), {
    async entryAt(time) {
      await fleet.deliver({ now: new Date(time) });
      return fleet.entry('prod', 'keda');
    },
  });
}

test('a first install goes at once, and an upgrade with downtime waits for the window', async () => {
  const fleet = await bumped();
  expect(await fleet.entryAt(TUESDAY)).toMatchObject({
    version: '1.0.0',
    hold: 'window',
    message: `policy.json:2:3: keda 1.1.0 needs downtime, and waits for the maintenance window on Saturday ${IN_WINDOW}.`,
  });
  expect((await fleet.render({ now: new Date('2027-01-09T20:59:59Z') })).written).toEqual([]);
  expect(await fleet.entryAt(IN_WINDOW)).not.toHaveProperty('hold');
  expect(await fleet.entryAt('2027-01-11T00:00:00Z')).toMatchObject({ version: '1.1.0' });
});

test.each([
  ['needs no downtime', (fleet) => fleet.module('keda', '1.1.0')],
  ['is for a cluster that opts out', (fleet) => fleet.cluster('prod', ['keda'], { skipMaintenanceWindows: true })],
  ['is in a fleet without a policy', (fleet) => fleet.settings({})],
  ['is mandatory', (fleet) => fleet.channels('keda', undefined, { mandatory: { version: '1.1.0' } })],
])('an upgrade that %s does not wait', async (_, change) => {
  expect(await change(await bumped()).entryAt(TUESDAY)).toMatchObject({ version: '1.1.0' });
});

test('new content under the same version does not wait', async () => {
  const fleet = (await bumped()).channels('keda', { regular: '1.0.0' });
  const before = fleet.entry('prod', 'keda').revision;
  fleet.module('keda', '1.0.0', { requiresDowntime: true, objects: [deployment('keda', 'example.com/keda:2')] });
  expect((await fleet.entryAt(TUESDAY)).revision).not.toBe(before);
});

test('an unmanaged module that is managed again waits for its upgrade', async () => {
  const fleet = await bumped();
  await fleet.cluster('prod', [{ name: 'keda', managed: false }]).entryAt(TUESDAY);
  expect(await fleet.cluster('prod', ['keda']).entryAt(TUESDAY)).toMatchObject({ intent: 'release', hold: 'window' });
  expect(await fleet.entryAt(IN_WINDOW)).toMatchObject({ intent: 'install', version: '1.1.0' });
});

test("an imported cluster's first render is an upgrade where its version differs", async () => {
  const fleet = await bumped();
  const importedAt = (version) => ({
    annotations: { [IMPORTED_VERSIONS]: `keda=${version}` },
  });
  await fleet
    .cluster('old', ['keda'], importedAt('1.0.0'))
    .cluster('same', ['keda'], importedAt('1.1.0'))
    .entryAt(TUESDAY);
  expect(fleet.entry('same', 'keda')).toMatchObject({ intent: 'install', version: '1.1.0' });
  expect(fleet.entry('old', 'keda')).toMatchObject({ intent: 'release', version: '1.0.0', hold: 'window' });
  expect((await fleet.render({ now: new Date(TUESDAY) })).written).toEqual([]);
  await fleet.entryAt(IN_WINDOW);
  expect(fleet.entry('old', 'keda')).toMatchObject({ intent: 'install', version: '1.1.0' });
});

test('minWindowRemaining closes the window earlier', async () => {
  const fleet = await bumped({ settings: { minWindowRemaining: '2h' } });
  expect((await fleet.entryAt('2027-01-10T00:00:00Z')).message).toContain('2027-01-16T21:00:00Z');
  expect((await fleet.entryAt('2027-01-09T23:59:00Z')).version).toBe('1.1.0');
});

test('with no window ahead, the upgrade waits and says so', async () => {
  const fleet = (await bumped()).write('policy.json', '{}');
  expect((await fleet.entryAt(IN_WINDOW)).message).toContain('no maintenance window that is long enough lies ahead');
});

test.each([
  ['missing', (fleet) => fleet.remove('policy.json'), 'no-policy'],
  ['broken', (fleet) => fleet.write('policy.json', '{"default": '), 'yaml-syntax'],
  ['invalid', (fleet) => fleet.write('policy.json', '{"defaults": {}}'), 'unknown-field'],
  ['outside the source', (fleet) => fleet.settings({ maintenancePolicy: '../policy.json' }), 'outside-source'],
])('a policy that is %s is one error, and stops only downtime', async (_, change, code) => {
  const fleet = change(await bumped()).cluster('new', ['keda']);
  expect((await fleet.render({ now: new Date(IN_WINDOW) })).errors).toMatchObject([{ code }]);
  expect(fleet.entry('prod', 'keda')).toMatchObject({ version: '1.0.0', hold: 'window' });
  expect(fleet.entry('new', 'keda').version).toBe('1.1.0');
});

test('the policy is read from a git revision too', async () => {
  const fleet = (await bumped()).commit().remove('policy.json');
  expect((await fleet.render({ ref: 'HEAD', now: new Date(IN_WINDOW) })).errors).toEqual([]);
  expect(fleet.entry('prod', 'keda').version).toBe('1.1.0');
});

describe('a freeze', () => {
  const freeze = { reason: 'Stocktaking', begin: '2027-01-06T00:00:00+01:00', end: '2027-01-12T00:00:00Z' };

  test('holds any upgrade from its beginning to its end', async () => {
    const fleet = await bumped({ requiresDowntime: false, settings: { freezes: [freeze] } });
    expect((await fleet.entryAt('2027-01-05T23:00:00Z')).message).toContain(
      'keda 1.1.0 waits for the freeze "Stocktaking", which lasts until Tuesday 2027-01-12T00:00:00Z.',
    );
    expect((await fleet.entryAt(freeze.end)).version).toBe('1.1.0');
  });

  test('cancels the windows within it', async () => {
    const fleet = await bumped({ settings: { freezes: [freeze] } });
    expect((await fleet.entryAt(TUESDAY)).message).toContain('window on Saturday 2027-01-16T21:00:00Z');
    expect((await fleet.entryAt(IN_WINDOW)).version).toBe('1.0.0');
  });

  test('holds a removal, which then goes ahead', async () => {
    const fleet = (await bumped({ settings: { freezes: [freeze] } })).cluster('prod', []);
    expect(await fleet.entryAt(IN_WINDOW)).toMatchObject({ intent: 'install', hold: 'window' });
    expect(await fleet.entryAt(freeze.end)).toMatchObject({ intent: 'remove' });
  });

  test('leaves other modules and clusters alone', async () => {
    const freezes = [
      { reason: 'Halt', module: 'nats' },
      { reason: 'Sale', selector: { matchLabels: { site: 'shop' } } },
    ];
    const fleet = (await bumped()).module('nats', '1.0.0').settings({ freezes });
    expect((await fleet.entryAt(TUESDAY)).version).toBe('1.1.0');
  });

  test.each([
    [{ module: 'kedda' }, /no module "kedda" to freeze. Did you mean "keda"/],
    [{ begin: freeze.end }, /must end after it begins/],
  ])('with %j stops the run', async (change, message) => {
    const fleet = (await bumped()).settings({ freezes: [{ ...freeze, ...change }] });
    await expect(fleet.entryAt(TUESDAY)).rejects.toThrow(message);
  });
});

test.each([
  [undefined, '1.0.0'],
  [['windows'], '1.0.0'],
  [['freezes'], '1.0.0'],
  [['windows', 'freezes'], '1.1.0'],
])('outside the window and in a freeze, an override that skips %j gives %s', async (skip, version) => {
  const overrides = [{ module: 'keda', version: '1.1.0', reason: 'CVE', expires: IN_WINDOW, skip }];
  const fleet = await bumped({ settings: { overrides, freezes: [{ reason: 'Halt' }] } });
  expect((await fleet.entryAt(TUESDAY)).version).toBe(version);
});
