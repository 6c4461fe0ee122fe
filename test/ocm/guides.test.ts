import { join } from 'node:path';
import { deployment, TestFleet } from '../support/fleet.js';
import { runGuide } from '../support/guide.js';
import { startRegistry } from '../support/registry.js';
import { chartFiles, ours, pushImage, writeFiles } from './support.js';

/** A fleet whose module keda is an OCM component in a registry of its own. */
async function publishedFleet() {
  const { host, stop } = await startRegistry();
  await Promise.all(['keda', 'broker', 'agent'].map((name) => pushImage(`${host}/images/${name}:1.0.0`)));
  const cwd = writeFiles({
    'keda.yaml': deployment('keda', `${host}/images/keda:1.0.0`),
    'component.yaml': { name: 'kyma-project.io/module/keda', version: '1.0.0', manifest: 'keda.yaml' },
  });
  await ours(['ocm', 'build', '--to', `${host}/kyma`], { cwd });
  const fleet = new TestFleet({ ocmRepository: `${host}/kyma`, agent: { image: `${host}/images/agent:1.0.0` } })
    .module('keda', '1.0.0', { resources: [] })
    .cluster('edge', ['keda']);
  return { fleet, host, stop, cwd: fleet.source, replace: { 'registry.example.com': host } };
}

test('the guide to landscapes', async () => {
  const { fleet, host, cwd, replace } = await publishedFleet();
  writeFiles(chartFiles('chart', `${host}/images/broker`, '1.0.0'), join(fleet.root, 'broker'));
  await runGuide('docs/guides/landscapes.md', { cwd, replace });
});

test('the guide to signatures', async () => {
  const { cwd, replace } = await publishedFleet();
  await runGuide('docs/guides/signatures.md', { cwd, replace });
});

test('the guide to air gaps', async () => {
  const { cwd, replace, stop } = await publishedFleet();
  replace['mirror.example.com'] = (await startRegistry()).host;
  await runGuide('docs/guides/air-gap.md', { cwd, replace, before: { 'mirror ../edge.tar': stop } });
});
