import fc from 'fast-check';
import { exceptionsIn } from '../../src/model/exceptions.js';
import { rulesFor } from '../../src/model/settings/settings.js';
import { codes, installed } from './fleets.js';
import { named, operator, scaler } from './objects.js';

const pin = (version, more = {}) => ({ module: 'keda', version, ...more });
const versions = (fleet) => fleet.rendered.modules().map(({ version }) => version);

test("the last pin that picks a cluster wins over the channel, and the cluster's own pin over that", async () => {
  const fleet = (await installed()).release('keda', '1.1.0').release('keda', '1.2.0').release('keda', '2.0.0');
  fleet.cluster('c', [{ name: 'keda', version: '1.2.0' }]);
  await fleet.settings({ pins: [pin('1.0.0'), pin('1.1.0', { selector: named('b') })] }).deliver();
  expect(versions(fleet)).toEqual(['1.0.0', '1.1.0', '1.2.0']);
});

test('neither adding nor removing a pin downgrades', async () => {
  const fleet = (await installed()).module('keda', '0.9.0').module('keda', '2.0.0');
  await fleet
    .settings({ pins: [pin('0.9.0', { selector: named('a') }), pin('2.0.0', { selector: named('b') })] })
    .deliver();
  expect(fleet.entry('a', 'keda').hold).toBe('downgrade');
  await fleet.settings({}).deliver();
  expect(versions(fleet)).toEqual(['1.0.0', '2.0.0']);
});

test('an expired exception warns with its owner from the next day on, and changes no file', async () => {
  const terms = { module: 'keda', owner: 'team-shop', expires: '2027-03-31' };
  const settings = {
    pins: [{ ...terms, version: '1.0.0' }],
    patches: [{ ...terms, patch: JSON.stringify({ ...operator('1'), spec: { replicas: 2 } }) }],
    moduleCRs: [{ ...terms, settings: { spec: { size: 2 } } }],
  };
  const fleet = (await installed(undefined, settings, { data: scaler({}) })).release('keda', '2.0.0');
  expect((await fleet.deliver({ now: new Date('2027-03-31T23:59:59Z') })).warnings).toEqual([]);
  const { warnings, written, deleted } = await fleet.render({ now: new Date('2027-04-01T00:00:00Z') });
  expect(codes(warnings)).toEqual(Array(3).fill('expired-exception'));
  expect(warnings[0].message).toContain(
    'The pin for keda has expired (owner team-shop, expires 2027-03-31). It stays in force',
  );
  expect([...written, ...deleted]).toEqual([]);
});

test('an exception that picks no cluster warns, whichever clusters are selected', async () => {
  const fleet = (await installed()).settings({
    pins: [pin('1.0.0', { selector: named('b') }), pin('1.0.0', { selector: named('z') })],
  });
  expect(codes((await fleet.plan({ clusters: ['a'] })).warnings)).toEqual(['idle-exception']);
});

test.each([
  [{ pins: [pin('1.0.0', { module: 'kead' })] }, 'Did you mean "keda"?'],
  [{ pins: [pin('1.0.0', { expires: '2027-02-30' })] }, 'There is no day 2027-02-30'],
  [{ pins: [pin('1.0.0', { expires: 'soon' })] }, 'a date such as 2027-03-31'],
  [{ patches: [{ module: 'keda' }] }, 'either "patch" or "path"'],
  [{ patches: [{ module: 'keda', patch: 'a', path: 'a' }] }, 'either "patch" or "path"'],
  [{ patches: [{ module: 'keda', patch: 'a', versions: 'old' }] }, 'no semver range'],
  [{ moduleCRs: [{ module: 'keda' }] }, 'needs "settings" or "replacement"'],
  [{ moduleCRs: [{ module: 'keda', settings: { kind: 'Other' } }] }, 'cannot change kind'],
  [{ moduleCRs: [{ module: 'keda', settings: { metadata: { name: 'x' } } }] }, 'has no field "name"'],
])('a mistyped exception renders nothing: %j', async (settings, words) => {
  const fleet = (await installed()).release('keda', '2.0.0').settings(settings);
  await expect(fleet.render()).rejects.toMatchObject({
    problems: [{ message: expect.stringContaining(words), position: { file: 'kyma-gitops.yaml' } }],
  });
  expect(versions(fleet)).toEqual(['1.0.0', '1.0.0']);
});

test('the index finds what trying each entry would', () => {
  const labels = fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), fc.constantFrom('x', '', 'undefined'));
  const rule = fc.record({
    module: fc.constantFrom('keda', 'nats'),
    selector: fc.option(fc.record({ matchLabels: labels }), { nil: undefined }),
  });
  const property = fc.property(fc.array(rule), labels, (pins, own) => {
    const settings = { pins, origin: { path: [] } };
    const found = exceptionsIn(settings).find('pins', 'keda', own);
    expect(found.map(({ origin }) => origin)).toEqual(
      rulesFor(settings, 'pins', 'keda', own).map(({ origin }) => origin),
    );
  });
  fc.assert(property, { seed: 4 });
});
