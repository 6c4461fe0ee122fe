import { eventually } from '../support/eventually.js';
import { runGuide } from '../support/guide.js';
import { describeWith } from '../support/optional.js';
import { argo } from './argo.js';
import { flux } from './flux.js';
import { startRig } from './rig.js';

describeWith(...flux.needs, ...argo.needs)('the guide to changing the engine', () => {
  test('moves a cluster from Flux to Argo CD, and replaces no object', async () => {
    const { fleet, cluster, push, bootstrap, synced } = await startRig(flux, 'per-cluster');
    fleet.module('keda', '1.0.0').cluster('dev', ['keda']);
    await push();
    await bootstrap('dev');
    await synced(4);
    await argo.install(cluster);
    await argo.start(cluster);
    const identities = async () =>
      (await cluster.get('deployments,kymas', '--namespace=kyma-system')).items.map(({ metadata, spec }) => ({
        uid: metadata.uid,
        spec,
      }));
    const before = await identities();
    expect(before).toHaveLength(2);

    await runGuide('docs/guides/change-engine.md', {
      cwd: fleet.source,
      env: { KUBECONFIG: cluster.kubeconfig },
      replace: { '--context dev': '--context test' },
    });
    await eventually(async () => expect((await argo.syncs(cluster)).filter(({ commit }) => commit)).toHaveLength(4), {
      timeout: 100_000,
    });
    expect(await flux.syncs(cluster)).toEqual([]);
    expect(await identities()).toEqual(before);
    const { metadata } = await cluster.request('GET', '/apis/apps/v1/namespaces/kyma-system/deployments/keda');
    expect(metadata.managedFields.map(({ manager }) => manager)).toEqual(['argocd-controller']);
  }, 300_000);
});
