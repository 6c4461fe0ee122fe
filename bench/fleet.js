// Generates fleets for the benchmarks. The same size always gives the same fleet.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';

const API_VERSION = 'operator.kyma-project.io/v1beta2';
const MODULES_PER_CLUSTER = 5;
/** Kilobytes of YAML, spread as Kyma's modules are. Five of them come to about a megabyte. */
export const MODULE_SIZES = {
  mesh: 320,
  telemetry: 530,
  gateway: 130,
  scaler: 55,
  functions: 165,
  broker: 25,
  registry: 175,
};
export const CHANNELS = { regular: '1.0.0', fast: '1.1.0' };
const WORDS =
  'the a of field selects pod traffic when empty default value is used must not be set for each rule and port'.split(
    ' ',
  );

function randomness(seed) {
  let state = seed;
  const below = (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
  return { below, pick: (items) => items[below(items.length)], percent: (share) => below(100) < share };
}

export function writeFile(folder, path, ...documents) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(
    join(folder, path),
    documents.map((document) => stringify(document, { aliasDuplicateObjects: false })).join('---\n'),
  );
}

// Most of a real module is the schema of its CRDs: deep, and full of prose.
function schema(random, depth) {
  const description = Array.from({ length: 1 + random.below(3) }, () =>
    Array.from({ length: 12 }, () => random.pick(WORDS)).join(' '),
  ).join('\n');
  if (depth === 0) return { description, type: random.pick(['string', 'integer', 'boolean']) };
  const fields = Array.from({ length: 4 }, (_, index) => [
    `${random.pick(WORDS)}Field${index}`,
    schema(random, depth - 1),
  ]);
  return { description, type: 'object', properties: Object.fromEntries(fields) };
}

function manifest(name, version, random) {
  const metadata = { name: `${name}-operator`, namespace: 'kyma-system' };
  const kilobytesPerField = 6;
  const fields = Array.from({ length: Math.ceil(MODULE_SIZES[name] / kilobytesPerField) }, (_, index) => [
    `part${index}`,
    schema(random, 2),
  ]);
  const openAPIV3Schema = {
    type: 'object',
    properties: { spec: { type: 'object', properties: Object.fromEntries(fields) } },
  };
  const containers = [{ name: 'manager', image: `registry.example.com/kyma/${name}:${version}` }];
  const rules = Array.from({ length: 20 }, (_, index) => ({
    apiGroups: [`g${index}.example.com`],
    resources: ['things'],
    verbs: ['get', 'list'],
  }));
  return [
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `configs.${name}.example.com` },
      spec: {
        group: `${name}.example.com`,
        scope: 'Namespaced',
        names: { kind: 'Config', plural: 'configs' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
      },
    },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: metadata.name }, rules },
    ...Array.from({ length: 8 }, (_, index) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...metadata, name: `${name}-${index}` },
      data: { version },
    })),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        selector: { matchLabels: { app: name } },
        template: { metadata: { labels: { app: name } }, spec: { containers } },
      },
    },
  ];
}

export function writeChannels(folder, name, channels) {
  writeFile(folder, `modules/${name}/channels.yaml`, {
    apiVersion: API_VERSION,
    kind: 'ModuleReleaseMeta',
    metadata: { name },
    spec: { moduleName: name, channels: Object.entries(channels).map(([channel, version]) => ({ channel, version })) },
  });
}

function writeModule(folder, name, random) {
  for (const version of Object.values(CHANNELS)) {
    writeFile(folder, `modules/${name}/${version}/manifest.yaml`, ...manifest(name, version, random));
    writeFile(folder, `modules/${name}/${version}/template.yaml`, {
      apiVersion: API_VERSION,
      kind: 'ModuleTemplate',
      metadata: { name: `${name}-${version}` },
      spec: {
        moduleName: name,
        version,
        resources: [{ name: 'rawManifest', link: 'manifest.yaml' }],
        data: { apiVersion: `${name}.example.com/v1`, kind: 'Config', metadata: { name: 'default' }, spec: {} },
      },
    });
  }
  writeChannels(folder, name, CHANNELS);
}

export const clusterName = (index) => `cluster-${String(index).padStart(5, '0')}`;

export function kyma(index) {
  const random = randomness(1 + ((index * 2654435761) % 2147483646));
  const names = Object.keys(MODULE_SIZES);
  while (names.length > MODULES_PER_CLUSTER) names.splice(random.below(names.length), 1);
  const labels = {
    tier: random.pick(['dev', 'stage', 'prod', 'prod']),
    'kyma-project.io/region': random.pick(['eu-west-1', 'us-east-1', 'ap-south-1']),
    'kyma-project.io/instance-id': `i-${random.below(1e9)}`,
    ...(random.percent(10) && { site: 'edge' }),
  };
  const modules = names.map((name) => ({ name, ...(random.percent(3) && { channel: 'fast' }) }));
  const spec = { channel: random.percent(20) ? 'fast' : 'regular', modules };
  return { apiVersion: API_VERSION, kind: 'Kyma', metadata: { name: clusterName(index), labels }, spec };
}

export function writeSettings(folder, settings = {}) {
  writeFile(folder, 'kyma-gitops.yaml', {
    output: { url: 'https://git.example.com/platform/fleet.git' },
    agent: { image: 'registry.example.com/kyma/agent:0.1.0' },
    mirrors: [{ from: 'registry.example.com', to: 'mirror.example.com', selector: { matchLabels: { site: 'edge' } } }],
    patches: [
      {
        module: 'gateway',
        selector: { matchLabels: { tier: 'prod' } },
        target: { kind: 'Deployment' },
        patch: stringify([{ op: 'add', path: '/spec/replicas', value: 3 }]),
      },
    ],
    ...settings,
  });
}

export function generateFleet(folder, size, settings) {
  const random = randomness(7);
  for (const name of Object.keys(MODULE_SIZES)) writeModule(folder, name, random);
  for (let index = 0; index < size; index++) writeFile(folder, `clusters/${clusterName(index)}.yaml`, kyma(index));
  writeSettings(folder, settings);
}
