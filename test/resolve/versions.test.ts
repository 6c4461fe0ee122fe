import { TestFleet } from '../support/fleet.js';

const BETA = { 'operator.kyma-project.io/beta': 'true' };

const fleet = () =>
  new TestFleet()
    .module('keda', '1.2.0')
    .module('keda', '1.10.0')
    .module('keda', '1.2.0-alpha')
    .channels('keda', { regular: '1.2.0', fast: '1.10.0' });

test.each([
  ["the cluster's channel", 'keda', 'fast', '1.10.0'],
  ["the entry's channel", { name: 'keda', channel: 'regular' }, 'fast', '1.2.0'],
  ['regular by default', 'keda', undefined, '1.2.0'],
  ['a pin', { name: 'keda', channel: 'fast', version: 'v1.2.0' }, 'fast', '1.2.0'],
])('a module follows %s', async (_, entry, channel, version) => {
  const source = fleet().cluster('one', [entry], { channel });
  await source.deliver();
  expect(source.entry('one', 'keda')).toMatchObject({ intent: 'install', version });
});

test('per-channel templates give channels, unless a ModuleReleaseMeta does', async () => {
  const source = new TestFleet()
    .module('istio', '1.0.0', { channel: 'regular' })
    .module('istio', '1.1.0', { channel: 'fast' })
    .cluster('one', ['istio']);
  await source.deliver();
  expect(source.entry('one', 'istio')).toMatchObject({ version: '1.0.0', channel: 'regular' });
  await source.channels('istio', { regular: '1.1.0' }).deliver();
  expect(source.entry('one', 'istio').version).toBe('1.1.0');
});

test('two templates for one channel are an error', async () => {
  const source = new TestFleet()
    .module('istio', '1.0.0', { channel: 'fast' })
    .module('istio', '1.1.0', { channel: 'fast' });
  expect((await source.render()).errors).toMatchObject([{ code: 'duplicate-object' }]);
});

describe('a community module', () => {
  test('takes its highest version', async () => {
    const source = fleet().remove('modules/keda/release.yaml').cluster('one', ['keda']);
    await source.deliver();
    expect(source.entry('one', 'keda')).toMatchObject({ version: '1.10.0', chosenBy: 'highest' });
  });

  test('is not what a module becomes by losing its ModuleReleaseMeta', async () => {
    const source = fleet().cluster('one', ['keda']);
    await source.deliver();
    source.remove('modules/keda/release.yaml').cluster('new', ['keda']).commit();
    for (let run = 0; run < 2; run++) {
      expect(await source.render()).toMatchObject({ errors: [{ code: 'closed-source' }], kept: ['new'] });
      expect(source.entry('one', 'keda')).toMatchObject({ version: '1.2.0', hold: 'source' });
    }
  });

  test('is not installed while a file is unreadable', async () => {
    const source = fleet().write('modules/keda/release.yaml', 'spec: [').cluster('one', ['keda']);
    expect((await source.render()).rendered).toEqual([]);
  });
});

test('an unknown channel names the valid ones, and changes only the message', async () => {
  const source = fleet().cluster('one', ['keda']).cluster('two', ['keda']);
  await source.deliver();
  const before = source.rendered.expectation('one');
  const { errors, written } = await source.cluster('one', ['keda'], { channel: 'fsat' }).render();
  expect(errors).toMatchObject([{ message: expect.stringContaining('Its channels: fast, regular') }]);
  expect(written).toEqual(['clusters/one/state/kyma.yaml']);
  const notice = { state: 'Error', message: expect.stringMatching(/^clusters\/one.yaml:\d+:\d+: keda has no channel/) };
  expect(source.rendered.expectation('one')).toEqual({ ...before, notice });
});

describe('a downgrade', () => {
  const installed = async () => {
    const source = fleet().cluster('one', ['keda'], { channel: 'fast' });
    await source.deliver();
    return source;
  };

  test('is held, also after an error in between', async () => {
    const source = await installed();
    const { revision } = source.entry('one', 'keda');
    await source.cluster('one', ['keda'], { channel: 'typo' }).commit().render();
    const { warnings } = await source.cluster('one', ['keda']).deliver();
    expect(warnings).toMatchObject([{ code: 'held-downgrade', position: { file: 'modules/keda/release.yaml' } }]);
    expect(source.entry('one', 'keda')).toMatchObject({ version: '1.10.0', channel: 'fast', revision });
  });

  test('is held where the old template is gone', async () => {
    const source = await installed();
    await source.remove('modules/keda/template-1.10.0.yaml').cluster('one', ['keda']).deliver();
    expect(JSON.stringify(source.rendered.manifests('one'))).toContain('keda:1.10.0');
  });

  test('to a prerelease is one', async () => {
    const source = fleet().cluster('one', ['keda']);
    await source.deliver();
    await source.channels('keda', { regular: '1.2.0-alpha' }).deliver();
    expect(source.entry('one', 'keda')).toMatchObject({ version: '1.2.0', hold: 'downgrade' });
  });

  test('passes only for the version that is allowed', async () => {
    const source = await installed();
    await source.cluster('one', [{ name: 'keda', allowDowngrade: '1.2.0-alpha' }]).deliver();
    expect(source.entry('one', 'keda').version).toBe('1.10.0');
    await source.cluster('one', [{ name: 'keda', allowDowngrade: '1.2.0' }]).deliver();
    expect(source.entry('one', 'keda').version).toBe('1.2.0');
    source.settings({ accept: [{ module: 'keda', version: '1.2.0-alpha', risks: ['downgrade'] }] });
    await source.cluster('one', [{ name: 'keda', version: '1.2.0-alpha' }]).deliver();
    expect(source.entry('one', 'keda').version).toBe('1.2.0-alpha');
  });

  test.each([
    ['removing', [], 'install'],
    ['unmanaging', [{ name: 'keda', managed: false }], 'release'],
  ])('cannot be had by %s and adding again', async (_, modules, intent) => {
    const source = await installed();
    await source.cluster('one', modules).deliver();
    await source.cluster('one', ['keda']).deliver();
    expect(source.entry('one', 'keda')).toMatchObject({ intent, version: '1.10.0', hold: 'downgrade' });
  });
});

describe.each([
  ['beta', (source) => source.module('keda', '1.2.0', { labels: { 'operator.kyma-project.io/beta': 'True' } }), BETA],
  [
    'internal',
    (source) => source.module('keda', '1.2.0', { labels: { 'operator.kyma-project.io/internal': 'true' } }),
    { 'operator.kyma-project.io/internal': 'true' },
  ],
  [
    'kymaSelector',
    (source) => source.channels('keda', { regular: '1.2.0' }, { kymaSelector: { matchLabels: { a: 'b' } } }),
    { a: 'b' },
  ],
])('the %s gate', (_, close, labels) => {
  test('refuses a first install, and never uninstalls', async () => {
    const source = close(fleet()).cluster('one', ['keda']);
    expect((await source.render()).errors).toMatchObject([{ code: 'closed-gate' }]);
    await source.cluster('one', ['keda'], { labels }).deliver();
    await source.cluster('one', ['keda']).deliver();
    expect(source.entry('one', 'keda')).toMatchObject({ intent: 'install', version: '1.2.0', hold: 'gate' });
  });
});

test('a mandatory module goes everywhere, past gates, and stays when its mandate goes', async () => {
  const source = new TestFleet()
    .module('guard', '1.0.0', { labels: BETA })
    .channels('guard', undefined, { mandatory: { version: '1.0.0' } })
    .cluster('one', []);
  await source.deliver();
  expect(source.entry('one', 'guard')).toMatchObject({ intent: 'install', chosenBy: 'mandate' });
  await source.remove('modules/guard').deliver();
  expect(source.entry('one', 'guard')).toMatchObject({ intent: 'install', hold: 'removal' });
  await source.settings({ removals: [{ module: 'guard' }] }).deliver();
  expect(source.entry('one', 'guard').intent).toBe('remove');
});

test('of mandatory templates, the highest wins', async () => {
  const spec = { mandatory: true, channel: 'regular' };
  const source = new TestFleet().module('guard', '1.9.0', spec).module('guard', '1.10.0', spec).cluster('one', []);
  await source.deliver();
  expect(source.entry('one', 'guard').version).toBe('1.10.0');
});

test('skip-reconciliation freezes a cluster, and loses no edit made meanwhile', async () => {
  const labels = { 'operator.kyma-project.io/skip-reconciliation': 'true' };
  const source = fleet().module('nats', '1.0.0').cluster('one', ['keda', 'nats']);
  await source.deliver();
  const before = source.rendered.expectation('one');
  await source.cluster('one', ['keda', { name: 'nats', managed: false }], { labels }).deliver();
  await source.cluster('one', ['keda'], { labels, channel: 'fast' }).deliver();
  expect(source.rendered.expectation('one')).toEqual({ ...before, paused: true });
  await source.cluster('one', ['keda'], { channel: 'fast' }).deliver();
  expect(source.rendered.modules()).toMatchObject([{ version: '1.10.0' }, { module: 'nats', intent: 'release' }]);
});
