import { WatchCache } from '../../../src/agent/cluster/watch-cache.js';
import { Queue } from '../../../src/agent/controller/queue.js';
import { KubeClient } from '../../../src/kube/client.js';
import { onCleanUp } from '../../support/cleanup.js';
import type { Cluster } from '../../support/cluster.js';

const WHOLE = { name: 'whole', project: (object) => object };

/** Runs `step(list, client)` as the admin whenever something that it listed changes, and again after a failure. */
export function startController(cluster: Cluster, step) {
  const [client, queue, stopping] = [
    new KubeClient({ kubeconfig: cluster.kubeconfig }),
    new Queue(),
    new AbortController(),
  ];
  const cache = new WatchCache(client, queue.trigger);
  const list = (collection) => cache.list(collection, WHOLE).catch(() => []);
  const running = queue.run(
    () =>
      step(list, client).then(
        () => (cache.sweep(), { failed: false, after: 60_000 }),
        () => ({ failed: true, after: 500 }),
      ),
    stopping.signal,
  );
  async function stop() {
    stopping.abort();
    client.close();
    await running;
    cache.stop();
  }
  onCleanUp(stop);
  return { trigger: queue.trigger, stop };
}
