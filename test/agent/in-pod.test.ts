import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE_FLAGS } from '../../src/image/layout.js';
import { AGENT_NAME } from '../../src/record/control.js';
import { AGENT_NAMESPACE } from '../../src/record/names.js';
import { PROJECT } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { startAgent } from './support/agent-process.js';
import { setStage } from './support/stage.js';

const UID = 1000730000;

// What a kubelet gives a container, in a mount namespace of its own.
const AS_IN_A_POD = `
  set -e
  account=/var/run/secrets/kubernetes.io/serviceaccount
  mount -t tmpfs -o mode=755 tmpfs /var/run
  mkdir -p $account
  printf %s "$TOKEN" > $account/token
  printf %s ${AGENT_NAMESPACE} > $account/namespace
  install -m 644 "$CA" $account/ca.crt
  install -m 644 "$BUNDLE" /var/run/agent.mjs
  install "$NODE" /var/run/node
  mount -o remount,ro /var/run
  cd /
  exec setpriv --reuid=${UID} --regid=0 --clear-groups --no-new-privs \\
    env -i POD_NAME="$POD_NAME" KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT="$PORT" \\
    /var/run/node ${NODE_FLAGS.join(' ')} /var/run/agent.mjs agent "$@"`;

describeWith('mounts', 'setpriv')('as in a pod', () => {
  test('the agent works with its mounted ServiceAccount, under a UID that has no name and no home', async () => {
    const stage = await setStage();
    const { cluster } = stage;
    const variables = {
      TOKEN: (await cluster.kubectl(['create', 'token', AGENT_NAME, '-n', AGENT_NAMESPACE])).trim(),
      CA: cluster.caFile,
      PORT: new URL(cluster.url).port,
      BUNDLE: join(PROJECT, 'dist/agent.mjs'),
      NODE: process.execPath,
    };
    const env = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    stage.agent = await startAgent(cluster, {
      command: ['env', ...env, 'unshare', '--mount', 'sh', '-c', AS_IN_A_POD, 'pod'],
    });
    await stage.install('alpha');
    expect(readFileSync(`/proc/${stage.agent.pid}/status`, 'utf8')).toMatch(new RegExp(`^Uid:\\s+${UID}\\s`, 'm'));
    expect((await stage.agent.stop('SIGTERM')).code).toBe(0);
  });
});
