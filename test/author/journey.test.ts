import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { kymaReport, startAgent } from '../agent/support/agent-process.js';
import { startWorkloads } from '../agent/support/workloads.js';
import { writeFiles } from '../ocm/support.js';
import { startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { cli, filesIn, TestFleet } from '../support/fleet.js';
import { runGuide } from '../support/guide.js';
import { run } from '../support/process.js';
import { startImages, trivyReport } from './support.js';

test("the guide takes a chart through scaffold, template, verify and render, and the fleet's cluster becomes Ready", async () => {
  const [cluster, images] = await Promise.all([startCluster({ controllers: true }), startImages()]);
  const env = { KUBECONFIG: cluster.kubeconfig };
  await cluster.kubectl([
    'config',
    'rename-context',
    (await cluster.kubectl(['config', 'current-context'])).trim(),
    'kind-verify',
  ]);
  startWorkloads(cluster);
  await images.newKey('release');
  const fleet = new TestFleet().cluster('dev', []);
  const { root, out } = fleet.write('keys/release.pub', readFileSync(join(images.folder, 'release.pub'))).commit();
  renameSync(fleet.source, join(root, 'fleet'));
  await run('helm', ['create', 'chart'], { cwd: root });
  const publish = (version) => async () => {
    const { image } = await images.push(`greeter:${version}`);
    await images.sign(image, 'release');
    writeFiles({ [`reports/${version}.json`]: trivyReport(image, { 'CVE-2026-1': 'LOW' }) }, root);
  };

  await runGuide('docs/guides/submit-a-module.md', {
    cwd: root,
    env,
    replace: { 'registry.example.com': images.host },
    before: { 'cosign sign': publish('1.0.0'), '--junit': publish('1.1.0') },
  });
  expect(await cluster.kubectl(['get', 'deployments', '--all-namespaces', '--output=name'])).toBe('');

  const rendered = Object.entries(filesIn(out));
  for (const applied of [
    /^base\/.*base.yaml/,
    /^modules\/.*(?:manifest|control).yaml/,
    /^clusters\/dev\/state\/kyma.yaml/,
  ]) {
    for (const [path] of rendered.filter(([path]) => applied.test(path))) {
      await eventually(() =>
        cluster.kubectl(['apply', '--server-side', '--force-conflicts', '--filename', join(out, path)]),
      );
    }
  }
  await startAgent(cluster);
  await eventually(async () =>
    expect(await kymaReport(cluster)).toMatchObject({
      cluster: 'dev',
      current: true,
      state: 'Ready',
      modules: [{ name: 'greeter', version: '1.0.0', state: 'Ready' }],
    }),
  );
  expect(await cluster.get('greetermodule', 'default', '-n', 'kyma-system')).toMatchObject({ spec: {} });

  // The cluster now belongs to the fleet, so the gate keeps its hands off.
  const before = await cluster.get('deployment', 'greeter-chart', '-n', 'kyma-system');
  const refused = await cli(['module', 'verify', '--base=main', '--context=kind-verify'], {
    cwd: join(root, 'fleet'),
    env,
  });
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/not run +install\n.* is in use: it has Kyma/),
  });
  expect(await cluster.get('deployment', 'greeter-chart', '-n', 'kyma-system')).toEqual(before);
}, 300_000);
