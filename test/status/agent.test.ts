import { status } from '../../src/status/status.js';
import { startAgent } from '../agent/support/agent-process.js';
import { paths, setStage } from '../agent/support/stage.js';
import { eventually } from '../support/eventually.js';

// From the agent's own reports, through snapshots, to the next render.
let stage;

async function takeSnapshot() {
  const { source, out } = stage.fleet;
  const { clusters } = await status({
    source,
    out,
    kubeconfig: stage.cluster.kubeconfig,
    save: `${source}/status.json`,
  });
  return clusters.find(({ name }) => name === 'one');
}

beforeAll(async () => {
  stage = await setStage();
  stage.agent = await startAgent(stage.cluster);
});

test('a wave opens once the agent reports the new revision Ready, and no sooner', async () => {
  const laterVersion = async () => {
    await takeSnapshot();
    await stage.render();
    return stage.fleet.entry('later', 'keda').version;
  };
  stage.set('waves', { name: 'canary', selector: { matchLabels: { 'kyma-gitops/cluster': 'one' } } });
  stage.fleet.cluster('later', ['keda']);
  await stage.install('keda');

  await stage.publish('keda', '1.1.0').render();
  expect(await laterVersion()).toBe('1.0.0');
  await stage.sync('state');
  await stage.until('keda', 'Processing');
  expect(await laterVersion()).toBe('1.0.0');
  await stage.sync();
  await stage.until('keda', 'Ready');
  expect(await laterVersion()).toBe('1.1.0');
});

test('a blocked removal gets a newer operator, and then ends (lifecycle-manager#833)', async () => {
  await stage.install('nats');
  const widget = await stage.create('nats', 'Widget', 'orders');
  await stage.unlist('nats').deliver();
  await stage.until('nats', 'Deleting', /blocked/);
  expect((await takeSnapshot()).modules.at(-1).blockers).toEqual({ count: 1, named: ['Widget default/orders'] });

  await stage.publish('nats', '1.1.0').deliver();
  await stage.until('nats', 'Deleting', /operator is upgraded/);
  expect((await stage.get(paths.deployment('nats'))).spec.template.spec.containers[0].image).toMatch(/:1\.1\.0$/);

  await takeSnapshot();
  await stage.deliver();
  expect(stage.fleet.entry('one', 'nats')).not.toHaveProperty('revision');
  await stage.delete(widget);
  await stage.until('nats', undefined);
  await eventually(async () => expect(await stage.get(paths.deployment('nats'))).toBeUndefined());
  expect((await takeSnapshot()).modules.map(({ name }) => name)).toEqual(['keda']);
});
