import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeYamlStream } from '../../src/yaml/write.js';
import { kymaReport, startAgent } from '../agent/support/agent-process.js';
import { startController } from '../agent/support/controller.js';
import { startOperator } from '../agent/support/operator.js';
import { sampleModule } from '../agent/support/sample-module.js';
import { startWorkloads } from '../agent/support/workloads.js';
import { flux } from '../engines/flux.js';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { cli } from '../support/fleet.js';
import { startGitServer } from '../support/git-server.js';
import { runGuide } from '../support/guide.js';
import { describeWith } from '../support/optional.js';
import { serveHttp } from '../support/ports.js';
import { APPLIER, essence, installersOn, lifecycleManagerCRDs, managersOf } from './installers.js';
import { kyma, OP, releaseMeta, template } from './objects.js';

const KYMAS = { apiVersion: `${OP}/v1beta2`, plural: 'kymas', namespace: 'kyma-system' };
const CATALOG = { keda: ['1.0.0', '2.0.0'], 'cost-report': ['1.0.0'] };

describeWith('corpus', ...flux.needs)('the guide to leaving lifecycle-manager', () => {
  test('runs, with the real Flux and agent', async () => {
    // One API server is both the control plane and the cluster preview-1.
    const cluster = await startCluster({ controllers: true });
    const world = installersOn(cluster);
    const klm = world.lifecycleManager;
    const keda = sampleModule('keda');
    const releases = await serveHttp(({ url }, response) =>
      response.end(writeYamlStream(sampleModule(...url.split('/').slice(1)).objects)),
    );

    await klm.start(lifecycleManagerCRDs());
    await cluster.kubectl(['create', 'namespace', 'kcp-system']);
    for (const [name, versions] of Object.entries(CATALOG)) {
      for (const version of versions) {
        const resources = [{ name: 'rawManifest', link: `${releases}/${name}/${version}` }];
        await klm.put(template(name, version, { resources, data: sampleModule(name).data }));
      }
      await klm.put(releaseMeta(name, { regular: versions.at(-1) }));
      startOperator(cluster, [{ apiVersion: `${name}.example.com/v1`, plural: 'configs' }]);
    }
    for (const plan of ['preview', 'standard']) {
      await klm.put(kyma(`${plan}-1`, { keda: '1.0.0' }, { labels: { 'kyma-project.io/broker-plan-name': plan } }));
    }
    await klm.install('keda', keda.objects);
    await world.apply([{ ...keda.data, spec: { size: 'edited' } }], 'kubectl-edit');
    startWorkloads(cluster);
    const state = async () => (await world.getAll([...keda.objects, keda.data])).map(essence);
    const before = await state();

    await flux.install(cluster);
    await flux.start(cluster);
    const { url } = await (await startGitServer()).createRepository('fleet');
    const kubeconfig = join(tempDir(), 'kubeconfig');
    const config = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
    const contexts = ['control-plane', 'preview-1'].map((name) => ({ ...config.contexts[0], name }));
    writeFileSync(kubeconfig, JSON.stringify({ ...config, contexts, 'current-context': 'control-plane' }));
    const cwd = tempDir();
    const listKeda = (entry) => klm.put(kyma('default', { keda: entry }, { namespace: 'kyma-system' }));
    const untilKeda = (status) =>
      eventually(async () => {
        const { modules } = await kymaReport(cluster, 'gitops');
        expect(modules.find(({ name }) => name === 'keda')).toMatchObject(status);
      });

    await runGuide('docs/guides/leave-lifecycle-manager.md', {
      cwd,
      env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: tempDir() },
      replace: { 'https://git.example.com/platform/fleet.git': url, '--timeout=5m': '--timeout=100s' },
      before: {
        'kyma-gitops vendor': async () => {
          await listKeda('1.0.0');
          const settings = join(cwd, 'fleet/kyma-gitops.yaml');
          writeFileSync(settings, `${readFileSync(settings, 'utf8')}flux: { interval: 1s }\n`);
        },
        'module enable cost-report': async () => {
          await eventually(() => kymaReport(cluster, 'gitops'));
          await startAgent(cluster, { kymaName: 'gitops' });
        },
        'managed: false }]': () => {
          startController(cluster, async (list, client) => {
            const [{ spec, status }] = await list({ ...KYMAS, name: 'default' });
            if (spec.modules[0].managed || status.modules[0].state === 'Unmanaged') return;
            await klm.letGo(keda.objects);
            const modules = [{ name: 'keda', state: 'Unmanaged' }];
            await client.patch({ ...KYMAS, name: 'default' }, { status: { modules } }, { subresource: 'status' });
          });
        },
        '--unpin': async () => {
          expect(await state()).toEqual(before);
          await listKeda({ managed: true, state: 'Unmanaged' });
          await untilKeda({ state: 'Warning', message: expect.stringContaining('also manages keda') });
          await listKeda({ managed: false, state: 'Unmanaged' });
        },
        'module unmanage': () => untilKeda({ state: 'Ready', version: '2.0.0' }),
      },
    });

    const after = await world.getAll(keda.objects);
    expect(after.map(({ metadata }) => metadata.uid)).toEqual(before.slice(0, -1).map(({ uid }) => uid));
    expect(new Set(after.flatMap(managersOf))).toEqual(new Set([APPLIER]));
    expect((await state()).at(-1)).toEqual(before.at(-1));
    const { stdout } = await cli(['get', 'modules', 'standard-1', '-o', 'json'], { cwd: join(cwd, 'fleet') });
    expect(JSON.parse(stdout)).toMatchObject([
      { module: 'cost-report', intent: 'install' },
      { module: 'keda', intent: 'release' },
    ]);

    // A single cluster is imported under its context's name, and our own Kyma CR is not.
    await cluster.kubectl(['delete', 'kymas', '--all', '-n', 'kcp-system']);
    const single = await cli(['import', '--context', 'preview-1', '--kubeconfig', kubeconfig, '--to', 'one'], { cwd });
    expect(single).toMatchObject({ code: 0, stderr: expect.stringContaining('Imported 1 cluster') });
    expect(readFileSync(join(cwd, 'one/clusters/preview-1.yaml'), 'utf8')).toContain('name: keda');
  }, 400_000);
});
