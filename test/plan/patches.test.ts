import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempDir } from '../support/cleanup.js';
import { cli, configMap } from '../support/fleet.js';
import { findTool } from '../support/tools.js';
import { codes, installed } from './fleets.js';
import { changed, clusterRole, clusterRoleBinding, crd, named, object, operator, scaler, secret } from './objects.js';

const REPLICAS = {
  module: 'keda',
  target: { kind: 'Deployment' },
  patch: '- {op: add, path: /spec/replicas, value: 3}',
};
const ENV = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: keda, namespace: kyma-system}
spec:
  template:
    spec:
      containers:
        - {name: manager, env: [{name: LEVEL, value: debug}]}
        - {name: proxy, image: registry.example.com/proxy:1}
`;

test('patches apply in order to the clusters that they pick, and their images are mirrored', async () => {
  const mirrors = [{ from: 'registry.example.com', to: 'mirror.example.com' }];
  const fleet = (await installed(undefined, { mirrors })).write(
    'patches/env.yaml',
    `\ufeff${ENV.replaceAll('\n', '\r\n')}`,
  );
  const untouched = fleet.entry('b', 'keda');
  const more = { ...REPLICAS, patch: [{ op: 'replace', path: '/spec/replicas', value: 5 }] };
  const patches = [REPLICAS, { module: 'keda', path: 'patches/env.yaml' }, more];
  await fleet.settings({ mirrors, patches: patches.map((patch) => ({ ...patch, selector: named('a') })) }).deliver();

  const { replicas, template } = fleet.object('a', 'Deployment').spec;
  expect(replicas).toBe(5);
  expect(template.spec.containers).toEqual([
    { name: 'manager', image: 'mirror.example.com/keda:1.0.0', env: [{ name: 'LEVEL', value: 'debug' }] },
    { name: 'proxy', image: 'mirror.example.com/proxy:1' },
  ]);
  expect(fleet.entry('b', 'keda')).toEqual(untouched);
});

test('objects that no patch touches stay byte for byte, whatever kustomize would make of them', async () => {
  const odd = {
    ...scaler({ on: 'yes', none: null, empty: {}, big: 2n ** 62n, text: '\ta\n---\nb \n', sign: '=', é: '😀\u0085' }),
  };
  odd.metadata.annotations = {
    'config.kubernetes.io/origin': 'path: a.yaml\n',
    'internal.config.kubernetes.io/path': 'a',
  };
  const fleet = await installed([crd(), odd, configMap('twice'), configMap('twice'), operator('1')]);
  const documents = () =>
    fleet.files()[`modules/keda/${fleet.entry('a', 'keda').revision}/manifest.yaml`].split('\n---\n');
  const before = documents();
  await fleet.settings({ patches: [REPLICAS] }).deliver();
  expect(documents().filter((text) => !before.includes(text))).toEqual([expect.stringContaining('replicas: 3')]);
  expect(documents()).toHaveLength(before.length);
});

test('a patch can delete an object, rename one with its references, and lift a hook', async () => {
  const uses = operator('1');
  uses.spec.template.spec.volumes = [{ name: 'v', configMap: { name: 'old' } }];
  const hook = object('v1', 'ServiceAccount', 'hook');
  hook.metadata.annotations = { 'helm.sh/hook': 'pre-install' };
  const patches = [
    { target: { name: 'gone' }, patch: '{$patch: delete, apiVersion: v1, kind: ConfigMap, metadata: {name: x}}' },
    { target: { name: 'old' }, options: { allowNameChange: true }, patch: JSON.stringify(configMap('new')) },
    {
      target: { annotationSelector: 'helm.sh/hook' },
      patch: '- {op: remove, path: /metadata/annotations/helm.sh~1hook}',
    },
  ].map((patch) => ({ module: 'keda', ...patch }));
  const fleet = await installed([configMap('gone'), configMap('old'), hook, uses], { patches });
  expect(fleet.rendered.manifests('a').map(({ metadata }) => metadata.name)).toEqual(['hook', 'new', 'keda']);
  expect(fleet.object('a', 'Deployment').spec.template.spec.volumes[0].configMap.name).toBe('new');
});

test('finding the targets changes no object that refers to one', async () => {
  const account = object('v1', 'ServiceAccount', 'keda');
  const binding = clusterRoleBinding('view');
  const patches = [
    { target: { kind: 'ServiceAccount' }, patch: changed(account, { 'metadata.labels': { a: 'b' } }) },
    { patch: binding },
    { target: { kind: 'ClusterRole' }, patch: changed(clusterRole('any'), { 'metadata.labels': { a: 'b' } }) },
  ].map((patch) => ({ module: 'keda', ...patch }));
  const objects = [account, changed(binding, { 'subjects.0.namespace': undefined }), clusterRole('a,b')];
  const fleet = await installed(objects, { patches });
  expect(fleet.object('a', 'ClusterRoleBinding').subjects).toEqual(binding.subjects);
  expect(fleet.object('a', 'ClusterRole').metadata.labels.a).toBe('b');
});

describe('CRDs', () => {
  const LABEL = '- {op: add, path: /metadata/labels, value: {patched: here}}';
  const labelled = { ...crd(), spec: undefined, metadata: { ...crd().metadata, labels: { patched: 'here' } } };

  test.each([
    { target: { kind: 'CustomResourceDefinition' }, patch: LABEL },
    { target: { kind: 'Custom.*' }, patch: LABEL },
    { target: { group: 'apiextensions.k8s.io' }, patch: LABEL },
    { patch: JSON.stringify(labelled) },
    { patch: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [labelled] }) },
  ])('are patched by %j', async (patch) => {
    const fleet = await installed([crd(), operator('1')], { patches: [REPLICAS, { module: 'keda', ...patch }] });
    expect(fleet.object('a', 'CustomResourceDefinition').metadata.labels.patched).toBe('here');
  });

  test('stay when a patch deletes all else, and match no target of another kind', async () => {
    const patch = JSON.stringify({ ...configMap('gone'), $patch: 'delete' });
    const fleet = await installed([crd(), configMap('gone')], { patches: [{ module: 'keda', patch }] });
    expect(fleet.rendered.manifests('a').map(({ kind }) => kind)).toEqual(['CustomResourceDefinition']);
    fleet.release('keda', '2.0.0', [crd()]).settings({ patches: [REPLICAS] });
    expect(codes((await fleet.render()).errors)).toEqual(['idle-patch']);
  });
});

test('kustomize runs for each distinct variant, not for each cluster, and is asked for only then', async () => {
  const fleet = await installed();
  const folder = tempDir();
  const render = (PATH) => cli(['render', fleet.source, '--out', fleet.out], { env: { PATH } });
  writeFileSync(join(folder, 'git'), `#!/bin/sh\nexec '${findTool('git')}' "$@"\n`, { mode: 0o755 });
  expect((await render(folder)).code).toBe(0);

  for (let index = 0; index < 20; index++) fleet.cluster(`c${index}`, ['keda']);
  fleet.settings({
    patches: [REPLICAS],
    mirrors: [{ from: 'registry.example.com', to: 'm.example.com', selector: named('a') }],
  });
  expect(await render(folder)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs kustomize, which is not on PATH'),
  });

  const script = `#!/bin/sh\necho run >> '${folder}/runs'\nexec '${findTool('kustomize')}' "$@"\n`;
  writeFileSync(join(folder, 'kustomize'), script, { mode: 0o755 });
  expect((await render(folder + delimiter + process.env.PATH)).code).toBe(0);
  // One run patches, and one finds what the targets match.
  expect(readFileSync(join(folder, 'runs'), 'utf8')).toBe('run\nrun\n');
});

describe('a faulty patch fails only its clusters, which keep their output', () => {
  let fleet;
  beforeAll(
    async () => (fleet = await installed([operator('1'), secret({ key: 'swordfish' })], { allowSecrets: ['login'] })),
  );

  test.each([
    [{ ...REPLICAS, target: { kind: 'StatefulSet' } }, 'This target matches no object of keda 1.0.0'],
    [{ patch: ENV.replace('name: keda', 'name: kedda') }, 'no resource matches strategic merge patch'],
    [{ ...REPLICAS, patch: '- {op: remove, path: /spec/nothing}' }, 'cannot be applied to keda 1.0.0'],
    [{ ...REPLICAS, target: { name: '(' } }, 'cannot be applied'],
    [{ ...REPLICAS, target: undefined }, 'must specify a target'],
    [{ ...REPLICAS, patch: 'password: hunter2: swordfish' }, 'In line 1 of this patch'],
    [{ ...REPLICAS, patch: '# nothing' }, 'This patch is empty'],
    [
      { ...REPLICAS, patch: '- {op: add, path: /metadata/annotations, value: {helm.sh/hook: test}}' },
      'makes it a hook',
    ],
    [{ path: 'missing.yaml' }, 'There is no file missing.yaml'],
    [{ path: '../outside.yaml' }, 'outside the source folder'],
    [{ patch: JSON.stringify(secret(['hunter2'])) }, 'cannot be applied'],
    [{ target: { name: 'login' }, patch: '- {op: test, path: /stringData/key, value: hunter2}' }, 'cannot be applied'],
    [{ target: { name: 'login' }, patch: '- {op: add, path: /stringData/key/x, value: hunter2}' }, 'cannot be applied'],
  ])('%j', async (patch, words) => {
    const before = fleet.entry('a', 'keda');
    const patches = [REPLICAS, { module: 'keda', ...patch }].map((one) => ({ ...one, selector: named('a') }));
    const { errors, kept } = await fleet.settings({ allowSecrets: ['login'], patches }).render();
    expect(errors).toMatchObject([{ message: expect.stringContaining(words), position: { file: 'kyma-gitops.yaml' } }]);
    const secondEntry =
      fleet
        .read('kyma-gitops.yaml')
        .split('\n')
        .findLastIndex((line) => line.startsWith('  - module')) + 1;
    expect(errors[0].position.line).toBeGreaterThanOrEqual(secondEntry);
    expect(errors[0].message).not.toMatch(/hunter2|swordfish|\/tmp/);
    expect([kept, fleet.entry('a', 'keda')]).toEqual([['a'], before]);
  });
});

test('a patch can neither bring in Secret data nor empty the module', async () => {
  const fleet = await installed([secret({})]);
  const errorsOf = async (patch) =>
    codes((await fleet.settings({ patches: [{ module: 'keda', patch: JSON.stringify(patch) }] }).render()).errors);
  expect(await errorsOf(secret({ a: 'b' }))).toEqual(['secret-data']);
  expect(await errorsOf({ ...secret({}), $patch: 'delete' })).toEqual(['empty-manifest']);
});

test('an upgrade that a patch no longer matches is an error until the patch has a range', async () => {
  const fleet = (await installed(undefined, { patches: [REPLICAS] })).release('keda', '2.0.0', [configMap('only')]);
  expect(codes((await fleet.plan()).errors)).toEqual(['idle-patch']);
  await fleet.settings({ patches: [{ ...REPLICAS, versions: '<2' }] }).deliver();
  expect(fleet.entry('a', 'keda').version).toBe('2.0.0');
});
