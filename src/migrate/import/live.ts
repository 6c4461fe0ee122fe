import { KubeClient } from '../../kube/client.js';
import type { KubeconfigChoice } from '../../kube/kubeconfig.js';
import { fail } from '../../problem/problem.js';
import type { Progress } from '../../problem/progress.js';
import { KYMA_GROUP } from '../../record/names.js';
import type { YamlDocument } from '../../yaml/read.js';
import { standalone } from './large-dump.js';

const KINDS = ['Kyma', 'ModuleTemplate', 'ModuleReleaseMeta', 'Manifest'];

/** Lists lifecycle-manager's kinds and nothing else, so it needs no right to Secrets. */
export async function* readLive(choice: KubeconfigChoice, progress?: Progress): AsyncGenerator<YamlDocument> {
  const client = new KubeClient(choice);
  // Stands in for a file's name, and so names a single cluster.
  const label = `${client.context
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')}`;
  try {
    for (const [index, kind] of KINDS.entries()) {
      const served = await client.discovery.find(KYMA_GROUP, kind);
      if (!served && kind === 'Kyma') {
        fail('no-kymas', `The cluster of context "${client.context}" has no Kyma CRD. Name another with --context.`);
      }
      if (!served) continue;
      for await (const { items } of client.pages(served)) {
        progress?.('Kinds listed', index, KINDS.length);
        for (const item of items) yield standalone(item, label);
      }
    }
  } finally {
    client.close();
  }
}
