import { join } from 'node:path';
import { readYaml } from '../../src/yaml/read.js';
import { cli, DEMO, PROJECT } from '../support/fleet.js';

const OUT = join(PROJECT, 'out');
const json = async (...args) => JSON.parse((await cli(['get', ...args, '--out', OUT, '-o', 'json'])).stdout);
const kinds = ({ stdout }) => readYaml({ file: 'stdout', text: stdout }).map(({ value }) => value.kind);

test('out/ is the demo fleet as it renders today (npm run demo)', async () => {
  expect(await cli(['render', DEMO, '--out', OUT, '--check'])).toMatchObject({ code: 0, stdout: '' });
});

test('get modules', async () => {
  expect(await json('modules', 'prod-us')).toEqual([
    { cluster: 'prod-us', module: 'cert-rotator', version: '0.9.3', channel: null, intent: 'install', message: '' },
    { cluster: 'prod-us', module: 'event-bus', version: '1.4.2', channel: null, intent: 'install', message: '' },
    { cluster: 'prod-us', module: 'log-shipper', version: null, channel: null, intent: 'release', message: '' },
  ]);
});

test('get manifests', async () => {
  expect(kinds(await cli(['get', 'manifests', 'dev', 'log-shipper', '--out', OUT])).join(' ')).toBe(
    'Namespace CustomResourceDefinition ServiceAccount ClusterRole ClusterRoleBinding Deployment',
  );
});

test('get resources', async () => {
  const resources = await json('resources', 'dev');
  const names = resources
    .filter(({ component }) => component === 'kyma-project.io/module/event-bus')
    .map(({ name }) => name);
  expect(names).toEqual(['raw-manifest', 'default-cr', 'broker', 'operator']);
});

test('get images', async () => {
  expect(await json('images', 'broker')).toEqual([
    { image: 'registry.example.com/event-bus/broker:2.10.4', clusters: ['prod-eu', 'prod-us'] },
    { image: 'registry.example.com/event-bus/broker:2.11.1', clusters: ['dev'] },
  ]);
});

test('bootstrap follows the engine of each cluster', async () => {
  expect(kinds(await cli(['bootstrap', 'dev', '--source', DEMO]))).toEqual(['GitRepository', 'Kustomization']);
  expect(kinds(await cli(['bootstrap', 'shop-17', '--source', DEMO])).at(-1)).toBe('Application');
});

test.each([
  [['rendr'], 2, 'Did you mean render?'],
  [['render', '--now', '2027-01-02T10:00'], 2, 'with its offset'],
  [['render', '--check', '--push'], 2, 'cannot be used with'],
  [['render', 'no-such-folder', '--check'], 1, 'is not a folder'],
  [['render', DEMO, '--check', '--cluster', 'prod-ue'], 1, 'Did you mean "prod-eu"?'],
  [['get', 'modules', '--out', DEMO], 1, 'has no rendered cluster'],
])('%j exits with %i and no stack trace', async (args, code, message) => {
  const result = await cli(args);
  expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});
