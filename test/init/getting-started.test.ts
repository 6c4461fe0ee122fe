import { startAgent } from '../agent/support/agent-process.js';
import { flux } from '../engines/flux.js';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { runGuide } from '../support/guide.js';
import { describeWith } from '../support/optional.js';
import { startForge } from './forge.js';

describeWith(...flux.needs)('getting started', () => {
  test('leads from init to a Ready cluster', async () => {
    const [forge, cluster] = await Promise.all([startForge('github'), startCluster({ controllers: true })]);
    const results = await runGuide('docs/getting-started.md', {
      cwd: tempDir(),
      env: {
        KUBECONFIG: cluster.kubeconfig,
        KUBECACHEDIR: tempDir(),
        GITHUB_USER: forge.user,
        GIT_TOKEN: forge.token,
        REGISTRY_TOKEN: 'unused',
      },
      replace: {
        '--url https://github.com/example/fleet.git': `--url ${forge.url} --agent-image ${forge.agentImage}`,
        'https://github.com/example/fleet.git': forge.bare,
      },
      before: {
        async 'flux install'() {
          expect(await forge.runJob('render')).toMatchObject({ code: 0 });
          await flux.install(cluster);
          await flux.start(cluster);
        },
        // There is no kubelet to run its Deployment.
        'wait kyma/default': () => startAgent(cluster),
      },
    });
    expect(results.at(-1).stdout).toMatch(/dev +hello/);
    expect(await cluster.get('configmap', 'hello', '--namespace=kyma-system')).toHaveProperty('data.greeting');
    const { items } = await cluster.get('deployments', '--namespace=kyma-gitops');
    expect(items[0].spec.template.spec).toMatchObject({
      containers: [{ image: forge.agentImage }],
      imagePullSecrets: [{ name: 'agent-pull' }],
    });
  }, 300_000);
});
