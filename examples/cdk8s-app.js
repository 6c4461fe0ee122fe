// A cdk8s app of your own, with the agent and one module beside your other objects.
import { readFileSync } from 'node:fs';
import { ApiObject, App, Chart } from 'cdk8s';
import { KymaBase, KymaModule } from 'kyma-gitops';

const app = new App();
const chart = new Chart(app, 'platform');

new KymaBase(chart, 'base', { image: 'registry.example.com/kyma-gitops-agent:0.1.0', kymaName: 'default' });

const eventBus = new KymaModule(chart, 'event-bus', {
  name: 'event-bus',
  version: '1.5.0',
  manifest: readFileSync(new URL('../fixtures/fleet/modules/event-bus/manifest-1.5.0.yaml', import.meta.url), 'utf8'),
});

new ApiObject(chart, 'versions', {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'platform-versions', namespace: 'kyma-system' },
  data: { 'event-bus': eventBus.revision },
});

app.synth();
