import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { init } from '../../src/init/init.js';
import { tempDir } from '../support/cleanup.js';
import { DEMO, filesIn, git, TestFleet } from '../support/fleet.js';
import { runGuide } from '../support/guide.js';

test('the guide to removing a module', async () => {
  const fleet = new TestFleet().write('.gitignore', 'out\n');
  fleet.module('log-shipper', '2.1.0', { channel: 'regular' }).module('event-bus', '1.4.2', { channel: 'regular' });
  for (const name of ['prod-eu', 'prod-us']) {
    fleet.cluster(name, ['event-bus', 'log-shipper'], { labels: { tier: 'prod' } });
  }
  await fleet.deliver({ out: join(fleet.source, 'out') });
  await runGuide('docs/guides/remove-a-module.md', { cwd: fleet.source });
  expect(fleet.read('kyma-gitops.yaml')).toMatch(/values:\n +- prod-eu\n$/);
});

test('the guide to onboarding clusters', async () => {
  const cwd = join(tempDir(), 'fleet');
  await init(cwd);
  await runGuide('docs/guides/onboard-clusters.md', { cwd });
  const rendered = Object.keys(filesIn(join(cwd, 'out/clusters'))).map((path) => path.split('/')[0]);
  expect([...new Set(rendered)]).toEqual(['dev', 'shop-1']);
});

test('the guide to the CI jobs', async () => {
  const cwd = tempDir();
  cpSync(DEMO, join(cwd, 'fleet'), { recursive: true });
  git(cwd, 'init');
  await runGuide('docs/guides/ci.md', { cwd });
  expect(filesIn(join(cwd, 'fleet'))).toEqual({ ...filesIn(DEMO), '.gitignore': expect.stringContaining('/out/') });
});
