import { join } from 'node:path';
import { synthesize } from '../../src/render/constructs.js';
import { KymaBase } from '../../src/render/kyma-base.js';
import { readYaml } from '../../src/yaml/read.js';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { filesIn, PROJECT } from '../support/fleet.js';
import { run, tryRun } from '../support/process.js';

const CHART = join(PROJECT, 'charts/kyma-gitops-agent');
const image = 'registry.example.com/agent:1';

test('the chart is current: run "npm run chart" after a change to the base', async () => {
  const folder = tempDir();
  await run(process.execPath, [join(PROJECT, 'scripts/chart.js'), folder]);
  expect(filesIn(CHART)).toEqual(filesIn(folder));
});

test.each([
  { image, kymaName: 'default' },
  { image, kymaName: '123', imagePullSecrets: ['a', 'b'], installCRD: false, serviceMonitor: true, alerts: true },
])('it gives the objects of the rendered base for %j', async (values) => {
  const text = await run('helm', ['template', 'agent', CHART, '-f', '-'], { input: JSON.stringify(values) });
  const byName = (objects) =>
    Object.fromEntries(
      objects.map(({ kind, metadata: { annotations, ...metadata }, ...rest }) => [
        `${kind} ${metadata.namespace}/${metadata.name}`,
        { metadata, ...rest },
      ]),
    );
  const templated = readYaml({ file: 'chart', text }).flatMap(({ value }) => value ?? []);
  expect(byName(templated)).toEqual(byName(synthesize((chart) => new KymaBase(chart, 'base', values))));
});

test('it refuses a missing image and an unknown value', async () => {
  expect((await tryRun('helm', ['template', CHART])).stderr).toContain("Set image to the agent's image");
  expect((await tryRun('helm', ['template', CHART, '--set', `image=${image},alert=true`])).stderr).toContain('alert');
});

test('it installs beside an existing kyma-system, and uninstalling leaves the namespaces and the CRD', async () => {
  const cluster = await startCluster();
  const helm = (...args) => run('helm', args, { env: { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: tempDir() } });
  await cluster.kubectl(['create', 'namespace', 'kyma-system']);
  await helm('install', 'agent', CHART, '--set', `image=${image}`);
  await helm('upgrade', 'agent', CHART, '--set', `image=${image}b`);
  await helm('uninstall', 'agent');
  const { items } = await cluster.get(
    'namespace/kyma-system',
    'namespace/kyma-gitops',
    'crd/kymas.operator.kyma-project.io',
  );
  expect(items.map(({ metadata }) => metadata.deletionTimestamp)).toEqual([undefined, undefined, undefined]);
  expect((await cluster.get('deployments', '-A')).items).toEqual([]);
});
