import { devNull } from 'node:os';
import { provideTools } from './tools.js';

export default function globalSetup() {
  provideTools();
  // No test may find the developer's own cluster.
  process.env.KUBECONFIG = devNull;
  delete process.env.KUBERNETES_SERVICE_HOST;
}
