import { AGENT_NAME } from '../../../src/record/control.js';
import { AGENT_NAMESPACE } from '../../../src/record/names.js';
import { readKymaStatus } from '../../../src/record/status.js';
import type { Cluster } from '../../support/cluster.js';
import { CLI } from '../../support/fleet.js';
import { freePort } from '../../support/ports.js';
import { start } from '../../support/process.js';

export const KYMAS = '/apis/operator.kyma-project.io/v1beta2/namespaces/kyma-system/kymas';

/** The built agent as a process, under its ServiceAccount. The base must be applied, on a cluster with `controllers`. */
export async function startAgent(
  cluster: Cluster,
  {
    kymaName = 'default',
    identity = 'agent-0',
    kubeconfig = '',
    args = [],
    command = [process.execPath, CLI, 'agent'],
  } = {},
) {
  const address = `127.0.0.1:${await freePort()}`;
  const env = {
    KUBECONFIG: kubeconfig || (await cluster.kubeconfigFor(AGENT_NAMESPACE, AGENT_NAME)),
    POD_NAME: identity,
  };
  const [program, ...leading] = command;
  const agent = start(program, [...leading, `--kyma-name=${kymaName}`, `--listen=${address}`, ...args], { env });
  const url = `http://${address}`;
  await agent.until(() => fetch(`${url}/healthz`));
  const metrics = async () => (await fetch(`${url}/metrics`)).text();
  return {
    ...agent,
    url,
    metrics,
    /** The value of the series that starts with this text. */
    async metric(series: string) {
      const line = (await metrics()).split('\n').find((candidate) => candidate.startsWith(series));
      return line && Number(line.split(' ').at(-1));
    },
  };
}

/** What the cluster's Kyma CR reports. */
export async function kymaReport(cluster: Cluster, kymaName = 'default') {
  return readKymaStatus(await cluster.request('GET', `${KYMAS}/${kymaName}`));
}
