import fc from 'fast-check';
import { withDeclaredImages } from '../../src/manifest/declared.js';
import { findImages } from '../../src/manifest/images.js';
import { localizationFor, localize, localizeImage } from '../../src/manifest/localize.js';
import { parseImage } from '../../src/ocm/image-reference.js';
import { imageResource } from '../../src/ocm/image-resource.js';
import { configMap, deployment, TestFleet } from '../support/fleet.js';
import { images } from './arbitraries.js';
import { imageOf, workloadOf } from './support.js';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'x' }, spec });
const pod = (container, more = {}) => object('v1', 'Pod', { containers: [{ name: 'c', ...container }], ...more });
const contentOf = (objects, defaultCR) => ({
  documents: objects.map((object) => ({ object })),
  defaultCR,
  declared: [],
});
const imagesIn = ({ documents, defaultCR }) =>
  findImages(
    documents.map(({ object }) => object),
    defaultCR,
  );
const via = (...mirrors) => localizationFor({ mirrors }, {});

const everywhere = () =>
  contentOf(
    [
      object('batch/v1', 'CronJob', {
        jobTemplate: { spec: { template: { spec: { initContainers: [{ image: 'a.io/init:1' }] } } } },
      }),
      pod(
        {
          image: 'a.io/main',
          env: [{ name: 'HELPER', value: `a.io/env:1@${DIGEST}` }],
          args: ['--proxy=a.io/flag:1', '--sidecar-image', 'a.io/word'],
        },
        { volumes: [{ image: { reference: 'a.io/volume:1' } }] },
      ),
      configMap('settings', { worker: 'a.io/config:1' }),
      object('example.com/v1', 'Release', { image: { registry: 'a.io', repository: 'split', tag: '1' } }),
    ],
    object('example.com/v1', 'Sample', { runtimes: ['a.io/cr:1'] }),
  );

test('images are found, and rewritten, wherever they occur', () => {
  const names = ['config:1', 'cr:1', `env:1@${DIGEST}`, 'flag:1', 'init:1', 'main', 'split:1', 'volume:1', 'word'];
  const content = everywhere();
  expect(imagesIn(content)).toEqual(names.map((name) => `a.io/${name}`));
  const localized = localize(content, via({ from: 'a.io', to: 'm.io/x' }));
  expect(imagesIn(localized)).toEqual(names.map((name) => `m.io/x/${name}`));
  expect(JSON.stringify([localized.documents, localized.defaultCR])).not.toContain('a.io');
  expect(content).toEqual(everywhere());
});

test.each([
  ['CACHE', 'redis:6379', false],
  ['URL', 'https://example.com/a:1', false],
  ['SERVICE', 'svc.local:8080/path', false],
  ['FINALIZER', 'example.com/cleanup', false],
  ['IMAGE_REGISTRY', 'registry:5000', false],
  ['IMAGE_PULL_POLICY', 'always', false],
  ['MIGRATION', 'migrate/migrate:v4.16.0', true],
  ['SHELL_IMAGE', 'busybox:stable', true],
  ['RELATED_IMAGE_CACHE', 'redis:7.2', true],
])('%s=%s is an image: %s', (name, value, isImage) => {
  expect(findImages([pod({ env: [{ name, value }] })])).toEqual(isImage ? [value] : []);
});

test.each([
  ['a.io/kyma/x:1', 'm.io/long/x:1'],
  ['a.io/kyma-project/x:1', 'm.io/short/kyma-project/x:1'],
  ['a.io.example.com/x:1', 'a.io.example.com/x:1'],
  ['nginx', 'm.io/hub/library/nginx'],
  [`index.docker.io/me/x@${DIGEST}`, `m.io/hub/me/x@${DIGEST}`],
  ['b.io/x:1', 'b.io/cache/x:1'],
  ['b.io/cache/x:1', 'b.io/cache/x:1'],
])('%s is served as %s', (image, expected) => {
  const localization = via(
    { from: 'a.io', to: 'm.io/short' },
    { from: 'a.io/kyma/', to: 'm.io/long/' },
    { from: 'docker.io', to: 'm.io/hub' },
    { from: 'b.io', to: 'b.io/cache' },
  );
  expect(localizeImage(image, localization)).toBe(expected);
});

test('tags and digests survive any mirror', () => {
  const localization = via(...['a.io', 'b.io:5000', 'docker.io', 'localhost'].map((from) => ({ from, to: 'm.io/x' })));
  fc.assert(
    fc.property(images, (image) => {
      const [before, after] = [image, localizeImage(image, localization)].map(parseImage);
      expect([after.tag, after.digest]).toEqual([before.tag, before.digest]);
      expect(after.path.endsWith(before.path)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('two images must not become one', () => {
  const content = contentOf([deployment('a', 'a.io/x:1'), deployment('b', 'b.io/x:1')]);
  const localization = via({ from: 'a.io', to: 'm.io' }, { from: 'b.io', to: 'm.io' });
  expect(() => localize(content, localization)).toThrow('both a.io/x and b.io/x to m.io/x:1');
});

test.each([
  [['a.io/prod/x:1'], [`m.io/in/prod/x:1@${DIGEST}`], [`m.io/in/prod/x:1@${DIGEST}`]],
  [['a.io/prod/x:1'], ['m.io/in/other/x:1', 'm.io/in/prod/x:2'], ['a.io/prod/x:1']],
  [[`a.io/x:1@${DIGEST}`], [`m.io/x:1@sha256:${'b'.repeat(64)}`], [`a.io/x:1@${DIGEST}`]],
  [
    ['a.io/x:1', 'a.io/extra/x:1'],
    ['m.io/in/extra/x:1', 'm.io/in/x:1'],
    ['m.io/in/extra/x:1', 'm.io/in/x:1'],
  ],
  [['a.io/x:1', 'b.io/x:1'], ['b.io/x:1'], ['a.io/x:1', 'b.io/x:1']],
])('%j with the transferred images %j', (used, declared, expected) => {
  const content = contentOf(used.map((image) => deployment('x', image)));
  expect(imagesIn(withDeclaredImages(content, declared.map(imageResource)))).toEqual(expected);
});

test('each cluster gets its own mirror, pull secret and complete resource list', async () => {
  const operator = deployment('keda', 'registry.example.com/keda:1.0.0');
  operator.spec.template.spec.containers[0].env = [{ name: 'SCALER', value: 'registry.example.com/scaler:2' }];
  const descriptor = {
    meta: { schemaVersion: 'v2' },
    component: {
      name: 'example.com/keda',
      version: '1.0.0',
      provider: 'x',
      resources: [imageResource('registry.example.com/hidden:3')],
    },
  };
  const selector = { matchLabels: { site: 'edge' } };
  const fleet = new TestFleet({
    mirrors: [
      { from: 'registry.example.com', to: 'core.example.com' },
      { from: 'registry.example.com', to: 'edge.example.com', pullSecret: 'edge-login', selector },
    ],
  })
    .module('keda', '1.0.0', { objects: [operator], descriptor })
    .cluster('core', ['keda'])
    .cluster('edge', ['keda'], { labels: { site: 'edge' } });
  await fleet.deliver();

  expect(imageOf(fleet, 'core', 'keda')).toBe('core.example.com/keda:1.0.0');
  expect(workloadOf(fleet, 'core', 'keda').spec.template.spec.imagePullSecrets).toBeUndefined();
  const { imagePullSecrets, containers } = workloadOf(fleet, 'edge', 'keda').spec.template.spec;
  expect(imagePullSecrets).toEqual([{ name: 'edge-login' }]);
  expect(containers[0].env[1]).toEqual({ name: 'SKR_IMG_PULL_SECRET', value: 'edge-login' });
  expect(fleet.rendered.resources('edge').flatMap(({ access }) => access.imageReference ?? [])).toEqual(
    ['agent:0.1.0', 'hidden:3', 'keda:1.0.0', 'scaler:2'].map((name) => `edge.example.com/${name}`),
  );
});
