import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packFiles } from '../../src/ocm/tar.js';
import { tempDir } from '../support/cleanup.js';
import { configMap, filesIn, TestFleet } from '../support/fleet.js';
import { serveHttp } from '../support/ports.js';
import { chartFiles, imageOf, kustomizeFiles, messagesOf, refusal, workloadOf, writeFiles } from './support.js';

const CHART = chartFiles('chart', 'a.io/broker', '1.0');

function fleetWith(link, files, more = []) {
  const resources = [{ name: 'rawManifest', link }, ...more];
  const fleet = new TestFleet().module('broker', '1.0.0', { resources }).cluster('one', ['broker']);
  writeFiles(files, join(fleet.source, 'modules/broker'));
  return fleet;
}

const kindsIn = (fleet) => fleet.rendered.manifests('one').map(({ kind }) => kind);
const withTemplate = (text) =>
  fleetWith('chart', {
    ...CHART,
    'chart/templates/more.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: more\n${text}\n`,
  });

test('a chart renders with its CRDs and values, from the work tree as from git', async () => {
  const test = { ...configMap('probe'), metadata: { name: 'probe', annotations: { 'helm.sh/hook': 'test' } } };
  const files = { ...CHART, 'chart/templates/test.yaml': test, 'values.yaml': { replicas: 3 } };
  const fleet = fleetWith('chart', files, [{ name: 'values', link: 'values.yaml' }]);
  await fleet.deliver();
  expect(kindsIn(fleet)).toEqual(['CustomResourceDefinition', 'Deployment']);
  expect(workloadOf(fleet, 'one')).toMatchObject({
    metadata: { name: 'broker', namespace: 'kyma-system' },
    spec: { replicas: 3 },
  });
  expect(await fleet.render({ ref: 'HEAD' })).toMatchObject({ errors: [], written: [] });
});

test('a packaged chart renders too', async () => {
  const files = Object.entries(filesIn(writeFiles(CHART))).map(([path, text]) => [path, Buffer.from(text)]);
  const fleet = fleetWith('chart.tgz', { 'chart.tgz': gzipSync(packFiles(new Map(files))) });
  await fleet.deliver();
  expect(imageOf(fleet, 'one')).toBe('a.io/broker:1.0');
});

test.each([
  [
    'randAlphaNum 16',
    'data:\n  token: {{ randAlphaNum 16 }}',
    /differs from run to run, in "token" of broker\/templates\/more.yaml/,
  ],
  ['the date', 'data:\n  day: {{ now | date "2006-01" | quote }}', /differs from run to run, in "day"/],
  ['a hook', '  annotations: {helm.sh/hook: pre-install}', /makes it a hook.*Remove that/],
  ['a missing value', 'data: {a: {{ required "set a" .Values.a }}}', /modules\/broker\/chart:1: helm failed: .*set a/],
])('a chart with %s is refused', async (_, text, message) => {
  expect(messagesOf(await withTemplate(text).render())).toMatch(message);
});

test('a chart may speak of now', async () => {
  await withTemplate('data:\n  a: {{ default "right now" .Values.now }} or now').deliver();
});

test('a kustomization may refer to its neighbours, and CRLF changes nothing', async () => {
  const files = (end) => ({
    ...kustomizeFiles('base', 'broker', 'a.io/broker:1'),
    'overlay/settings.txt': `a${end}b${end}`,
    'overlay/patch.yaml': [[{ op: 'add', path: '/spec/replicas', value: 2 }]],
    'overlay/kustomization.yaml': {
      namespace: 'brokers',
      resources: ['../base'],
      images: [{ name: 'a.io/broker', newTag: '2' }],
      patches: [{ path: 'patch.yaml', target: { kind: 'Deployment' } }],
      configMapGenerator: [{ name: 'settings', files: ['text=settings.txt'] }],
    },
  });
  const fleet = fleetWith('overlay', files('\n'));
  await fleet.deliver();
  expect(workloadOf(fleet, 'one')).toMatchObject({ metadata: { namespace: 'brokers' }, spec: { replicas: 2 } });
  expect(imageOf(fleet, 'one')).toBe('a.io/broker:2');
  writeFiles(files('\r\n'), join(fleet.source, 'modules/broker'));
  expect(await fleet.render()).toMatchObject({ errors: [], written: [] });
});

test('a kustomization fetches nothing, and reads nothing outside the source', async () => {
  let requests = 0;
  const url = `${await serveHttp((_, response) => response.end(`${++requests}`))}/a.yaml`;
  const plugin = { apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 'p' }, path: url };
  for (const kustomization of [
    { resources: [url] },
    { Resources: [url] },
    { resources: ['../../../../outside'] },
    { patches: [{ path: url }] },
    { configMapGenerator: [{ name: 'a', files: [`a=${url}`] }] },
    { transformers: ['plugin.yaml'] },
    { transformers: [JSON.stringify(plugin)] },
  ]) {
    const fleet = fleetWith('k', { 'k/kustomization.yaml': kustomization, 'k/plugin.yaml': plugin });
    expect(messagesOf(await fleet.render())).toMatch(/^modules\/broker\/k\/\w+.yaml:\d+: .*rendering fetches nothing/);
  }
  expect(requests).toBe(0);
});

test("kustomize's own error is the same in every run", async () => {
  const fleet = fleetWith('k', { 'k/kustomization.yaml': { resources: ['a.yaml'] }, 'k/a.yaml': 'kind: A' });
  const first = messagesOf(await fleet.render());
  expect(first).toContain('kustomize failed');
  expect(messagesOf(await fleet.render())).toBe(first);
});

test('a folder of plain YAML is read whole, but takes no values and no link to itself', async () => {
  const files = {
    'all/a.yaml': configMap('a'),
    'all/deep/b.json': JSON.stringify(configMap('b')),
    'all/README.md': '#',
  };
  const fleet = fleetWith('all', files);
  await fleet.deliver();
  expect(kindsIn(fleet)).toEqual(['ConfigMap', 'ConfigMap']);
  symlinkSync('..', join(fleet.source, 'modules/broker/all/deep/loop'));
  expect(messagesOf(await fleet.render())).toContain('inside itself');
  const valued = fleetWith('all', { ...files, 'values.yaml': { a: 1 } }, [{ name: 'values', link: 'values.yaml' }]);
  expect(messagesOf(await valued.render())).toContain('values for it (a) would do nothing');
});

test('an empty manifest is no upgrade', async () => {
  expect(messagesOf(await fleetWith('empty.yaml', { 'empty.yaml': '# nothing\n' }).render())).toContain(
    'has no objects',
  );
});

test('a missing tool is named with its installation page', async () => {
  const fleet = fleetWith('chart', CHART).remove('.git');
  const stderr = await refusal(['render', fleet.source, '--out', fleet.out], { env: { PATH: tempDir() } });
  expect(stderr).toContain('This needs helm, which is not on PATH. Install it: https://helm.sh');
});
