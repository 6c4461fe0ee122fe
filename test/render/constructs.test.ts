import { join } from 'node:path';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { filesIn, PROJECT } from '../support/fleet.js';
import { run } from '../support/process.js';

test("the constructs work in a user's own cdk8s app, and an API server takes the result", async () => {
  const outdir = tempDir();
  await run(process.execPath, [join(PROJECT, 'examples/cdk8s-app.js')], { env: { CDK8S_OUTDIR: outdir } });
  const cluster = await startCluster();
  await cluster.apply(filesIn(outdir)['platform.k8s.yaml']);

  const { data } = await cluster.get('configmap', 'platform-versions', '-n', 'kyma-system');
  const intent = await cluster.get('configmap', 'intent-event-bus', '-n', 'kyma-gitops');
  expect(JSON.stringify(intent.data)).toContain(data['event-bus']);
  const operator = await cluster.get('deployment', 'event-bus-operator', '-n', 'kyma-system');
  expect(operator.metadata.annotations).toHaveProperty(['kyma-gitops/digest']);
});
