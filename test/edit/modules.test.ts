import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { disableModule, enableModule, unmanageModule } from '../../src/edit/modules.js';
import { filesIn, TestFleet } from '../support/fleet.js';

const kyma = (name, modules, tier = 'dev') => `apiVersion: operator.kyma-project.io/v1beta2
kind: Kyma
metadata: {name: ${name}, labels: {tier: ${tier}}}
spec:
  modules: ${modules}
`;

function newFleet(settings = {}) {
  const fleet = new TestFleet(settings).module('keda', '1.0.0').module('keda', '2.0.0').module('nats', '1.0.0');
  fleet.channels('keda', { regular: '1.0.0', fast: '2.0.0' });
  fleet.cluster('a', ['keda'], { labels: { tier: 'dev' } }).cluster('b', ['keda'], { labels: { tier: 'dev' } });
  return fleet.cluster('c', ['keda'], { labels: { tier: 'prod' } });
}

const on = ({ source }, ...clusters) => ({ source, clusters });
const intents = (fleet, module = 'keda') => ['a', 'b', 'c'].map((name) => fleet.entry(name, module)?.intent);

test('the commands edit a selection, and the next render follows', async () => {
  const fleet = newFleet();
  await fleet.deliver();
  expect(await fleet.cli('module', 'enable', 'nats', '-l', 'tier=dev')).toMatchObject({
    code: 0,
    stdout: 'clusters/a.yaml\nclusters/b.yaml\n',
  });
  await fleet.cli('module', 'enable', 'keda', '--cluster', 'c', '--channel', 'fast');
  await fleet.cli('module', 'unmanage', 'keda', '--cluster', 'a');
  await fleet.cli('module', 'disable', 'keda', '--cluster', 'b', '--delete-volumes', '--reason', 'Unused: "$(id)"');
  await fleet.deliver();
  expect(intents(fleet, 'nats')).toEqual(['install', 'install', undefined]);
  expect(intents(fleet)).toEqual(['release', 'remove', 'install']);
  expect(fleet.entry('b', 'keda').deleteVolumes).toBe(true);
  expect(fleet.entry('c', 'keda').version).toBe('2.0.0');
  expect((await fleet.cli('module', 'unmanage', 'keda', '--cluster', 'a')).stderr).toContain('Nothing to change');
});

test.each([
  [['enable', 'keda'], 2, 'choose the clusters'],
  [['disable', 'keda', '-l', ''], 1, 'is no label selector'],
  [['disable', 'keda', '-l', 'tier=qa'], 1, 'No valid Kyma has labels'],
  [['disable', 'keda', '--cluster', 'd'], 1, 'There is no cluster "d"'],
  [['disable', 'kedda', '--all'], 1, 'Did you mean "keda"?'],
  [['disable', 'x: y', '--all'], 1, 'cannot name a module'],
  [['enable', 'istio', '--all'], 1, 'No ModuleTemplate'],
  [['enable', 'keda', '--all', '--channel', 'slow'], 1, 'Its channels: fast, regular'],
  [['enable', 'keda', '--all', '--pin', '3.0.0'], 1, 'No ModuleTemplate has keda 3.0.0'],
  [['enable', 'keda', '--all', '--pin', 'latest'], 1, 'cannot name a version'],
])('module %j is refused, and changes nothing', async (args, code, message) => {
  const fleet = newFleet().commit();
  expect(await fleet.cli('module', ...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(fleet.git('status', '--porcelain')).toBe('');
});

test('enable undoes unmanage and disable byte for byte', async () => {
  const spec = `\ufeff# Ours\n${kyma('a', '# by team\n  - name: nats # first\n  - name: keda\n  # more soon')}`;
  const fleet = newFleet({ removals: [] }).write('clusters/a.yaml', spec.replaceAll('\n', '\r\n'));
  chmodSync(join(fleet.source, 'clusters/a.yaml'), 0o640);
  const before = filesIn(fleet.source);
  for (const change of [unmanageModule, disableModule]) {
    expect((await change('keda', on(fleet, 'a'))).changed).toEqual(['a']);
    await enableModule('keda', on(fleet, 'a'));
    expect(filesIn(fleet.source)).toEqual(before);
  }
  expect(statSync(join(fleet.source, 'clusters/a.yaml')).mode & 0o777).toBe(0o640);
});

test('a fleet that was imported is managed where it lists the module, and is unpinned in a step of its own', async () => {
  const fleet = newFleet().cluster('b', []);
  fleet.cluster('a', [{ name: 'keda', version: '1.0.0', channel: 'fast', managed: false }]);
  expect((await enableModule('keda', { source: fleet.source, listed: true })).changed).toEqual(['a']);
  await fleet.deliver();
  expect(fleet.entry('a', 'keda')).toMatchObject({ intent: 'install', version: '1.0.0' });
  expect((await enableModule('keda', { source: fleet.source, unpin: true })).changed).toEqual(['a']);
  await fleet.deliver();
  expect(fleet.entry('a', 'keda').version).toBe('2.0.0');
  expect(fleet.entry('b', 'keda')).toBeUndefined();
});

test('a landscape is left out of a selection, and refused by name', async () => {
  const fleet = newFleet({ landscapes: [{ name: 'kcp', registry: 'registry.example.com/kcp', components: [] }] });
  expect((await enableModule('nats', { source: fleet.source })).chosen).toEqual(['a', 'b', 'c']);
  await expect(enableModule('nats', on(fleet, 'kcp'))).rejects.toThrow('kcp is a landscape');
});

test('a pin in the settings stands in for a channel that the module lacks', async () => {
  const fleet = newFleet({ pins: [{ module: 'keda', version: '1.0.0' }] }).cluster('a', [], { channel: 'slow' });
  expect((await enableModule('keda', on(fleet, 'a'))).changed).toEqual(['a']);
});

describe('approvals', () => {
  test('disable releases a held removal for the chosen clusters alone', async () => {
    const fleet = newFleet();
    await fleet.deliver();
    for (const name of ['a', 'b', 'c']) fleet.cluster(name, undefined, { labels: { tier: name === 'a' ? 'x' : 'z' } });
    await fleet.deliver();
    await disableModule('keda', { source: fleet.source, selector: 'tier=x' });
    await fleet.cluster('b', undefined, { labels: { tier: 'x' } }).deliver();
    expect(intents(fleet)).toEqual(['remove', 'install', 'install']);
  });

  test.each([
    ['by hand', (fleet) => fleet.cluster('a', ['keda']).deliver()],
    ['by enable', async (fleet) => (await enableModule('keda', on(fleet, 'a'))) && fleet.deliver()],
    [
      'by hand, and enable tidied up',
      async (fleet) => (await fleet.cluster('a', ['keda']).deliver()) && enableModule('keda', on(fleet, 'a')),
    ],
  ])('a second disable counts after the module returned %s', async (_, bringBack) => {
    const fleet = newFleet();
    await fleet.deliver();
    await disableModule('keda', { ...on(fleet, 'a', 'b'), deleteVolumes: true });
    await fleet.deliver();
    await bringBack(fleet);
    await disableModule('keda', { ...on(fleet, 'a'), deleteVolumes: true });
    await fleet.deliver();
    for (const name of ['a', 'b']) expect(fleet.entry(name, 'keda')).toMatchObject({ deleteVolumes: true });
  });

  test.each([
    undefined,
    { matchLabels: { tier: 'dev' } },
    { matchExpressions: [{ key: 'kyma-gitops/cluster', operator: 'In', values: ['a', 'b'] }] },
    { matchExpressions: [{ key: 'kyma-gitops/cluster', operator: 'NotIn', values: ['c'] }] },
  ])(
    'an earlier entry with the selector %j deletes no volumes of a cluster that is disabled anew',
    async (selector) => {
      const fleet = newFleet();
      await fleet.deliver();
      fleet.settings({ removals: [{ module: 'keda', selector, deleteVolumes: true }] });
      await disableModule('keda', on(fleet, 'a'));
      await fleet.cluster('b', [], { labels: { tier: 'dev' } }).deliver();
      expect(intents(fleet)).toEqual(['remove', 'remove', 'install']);
      expect(['a', 'b'].map((name) => fleet.entry(name, 'keda').deleteVolumes)).toEqual([undefined, true]);
    },
  );

  test('a mandatory or unmanaged module cannot be disabled, but a former mandate can', async () => {
    const fleet = newFleet().channels('nats', undefined, { mandatory: { version: '1.0.0' } });
    await fleet.cluster('b', [{ name: 'keda', managed: false }]).deliver();
    await expect(disableModule('nats', on(fleet, 'a'))).rejects.toThrow(/release.yaml:.* is mandatory/);
    await expect(disableModule('keda', on(fleet, 'a', 'b'))).rejects.toThrow('keda is unmanaged in b');
    await disableModule('nats', on(fleet.remove('modules/nats'), 'a'));
    await fleet.deliver();
    expect(intents(fleet, 'nats')).toEqual(['remove', 'install', 'install']);
  });
});

describe('files', () => {
  test('Lists, JSON, several documents and equal copies are edited in place', async () => {
    const item = (name) => ({ metadata: { name }, spec: { modules: [{ name: 'keda' }] } });
    const list = { apiVersion: 'operator.kyma-project.io/v1beta2', kind: 'KymaList', items: [item('a'), item('b')] };
    const fleet = newFleet()
      .remove('clusters')
      .write('dump.json', JSON.stringify(list, null, 4));
    fleet.write('one.yaml', `---\n${kyma('d', '[]')}---\n${kyma('c', '')}`).write('two.yaml', kyma('c', 'null'));
    await enableModule('nats', on(fleet, 'b', 'c'));
    list.items[1].spec.modules.push({ name: 'nats' });
    expect(fleet.read('dump.json')).toBe(JSON.stringify(list, null, 4));
    await fleet.deliver();
    expect(intents(fleet, 'nats')).toEqual([undefined, 'install', 'install']);
  });

  test('one ambiguous file stops every edit', async () => {
    const items = [kyma('d', '&shared [{name: keda}]'), kyma('e', '*shared', 'prod')];
    const list = `kind: List\nitems:\n${items.map((item) => `- ${item.replaceAll('\n', '\n  ')}\n`).join('')}`;
    const fleet = newFleet().write('list.yaml', list).commit();
    await expect(disableModule('keda', { source: fleet.source, selector: 'tier=dev' })).rejects.toThrow(
      /^list.yaml:7:\d+: .*\*shared on line 13/,
    );
    expect(fleet.git('status', '--porcelain')).toBe('');
    expect((await disableModule('keda', on(fleet, 'd', 'e'))).files).toEqual(['kyma-gitops.yaml', 'list.yaml']);
  });

  test('one file that cannot be written stops every edit', async () => {
    const fleet = newFleet();
    // Permissions do not stop root. Here the spec's path just fits the system's limit, and its draft's does not.
    const room = (process.platform === 'darwin' ? 1024 : 4096) - 20 - fleet.source.length;
    fleet.write(`${'z'.repeat(room).replace(/(z{99})z(?=z)/g, '$1/')}/d.yaml`, kyma('d', '[{name: keda}]'));
    const before = filesIn(fleet.source);
    await expect(disableModule('keda', { source: fleet.source })).rejects.toThrow('d.yaml:1:1: This cannot be written');
    expect(filesIn(fleet.source)).toEqual(before);
  });

  test('clusters that share a file through a link are edited together or not at all', async () => {
    const fleet = newFleet().write('clusters/d.yaml', kyma('default', '[]'));
    symlinkSync('d.yaml', join(fleet.source, 'clusters/e.yaml'));
    await expect(enableModule('nats', on(fleet, 'e'))).rejects.toThrow('e and d share one file');
    expect((await enableModule('nats', on(fleet, 'd', 'e'))).files).toEqual(['clusters/d.yaml']);
    expect(fleet.read('clusters/e.yaml').match(/nats/g)).toHaveLength(1);
    expect(readdirSync(join(fleet.source, 'clusters'))).toHaveLength(5);
  });

  test('an invalid cluster is an error when it is named, and a warning under a selector', async () => {
    const fleet = newFleet().write('clusters/d.yaml', kyma('d', '[{nam: keda}]'));
    await expect(enableModule('nats', on(fleet, 'd'))).rejects.toThrow('has no field "nam"');
    expect(await enableModule('nats', { source: fleet.source, selector: 'tier=dev' })).toMatchObject({
      changed: ['a', 'b'],
      warnings: [{ position: { file: 'clusters/d.yaml' } }],
    });
  });
});
