import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { flags, type Process, run, start } from './process.js';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

// No workload controllers: there is no kubelet, so tests write the status of workloads themselves.
const CONTROLLERS = 'garbagecollector,namespace,clusterrole-aggregation,serviceaccount,pvc-protection,pv-protection';

/** A real etcd and kube-apiserver on loopback. `controllers` adds garbage collection and role aggregation. */
export async function startCluster({ controllers = false } = {}) {
  const folder = tempDir();
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const token = randomUUID();
  const caFile = join(folder, 'apiserver.crt');
  const etcd = await startEtcd(folder);
  const apiServerArgs = apiServerFlags(folder, port, etcd, token);
  let apiServer: Process;

  /** One API call as the admin, far cheaper than kubectl. A PATCH is a merge patch. Errors carry `status`. */
  async function request(method: string, path: string, body?: unknown) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const call = httpsRequest(url + path, { method, headers, ca: readFileSync(caFile) }).end(JSON.stringify(body));
    const [response] = await once(call, 'response');
    const answer = await text(response);
    const status = response.statusCode;
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${answer}`), { status });
    return response.headers['content-type'] === 'application/json' ? JSON.parse(answer) : answer;
  }

  async function startApiServer() {
    apiServer = start('kube-apiserver', apiServerArgs);
    await apiServer.until(async () => {
      await request('GET', '/readyz');
      await request('GET', '/api/v1/namespaces/default');
    });
  }

  function writeKubeconfig(userToken: string) {
    const file = join(folder, `kubeconfig-${randomUUID()}`);
    const cluster = { server: url, 'certificate-authority-data': readFileSync(caFile, 'base64') };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token: userToken } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
    return file;
  }

  await startApiServer();
  const kubeconfig = writeKubeconfig(token);
  if (controllers) {
    start(
      'kube-controller-manager',
      flags({ kubeconfig, controllers: CONTROLLERS, 'secure-port': 0, 'leader-elect': false }),
    );
  }

  const kubectl = (args: string[], input?: string) =>
    run('kubectl', args, { input, env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, 'cache') } });

  return {
    url,
    caFile,
    token,
    /** The path of the admin's kubeconfig. */
    kubeconfig,
    request,
    kubectl,
    /** `kubectl get ARGS -o json`, parsed. */
    get: async (...args: string[]) => JSON.parse(await kubectl(['get', ...args, '-o', 'json'])),
    /** Applies YAML text or objects on the server side. */
    apply: (manifest: string | object[]) =>
      kubectl(
        ['apply', '--server-side', '--force-conflicts', '-f', '-'],
        typeof manifest === 'string' ? manifest : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: manifest }),
      ),
    /** The path of a new kubeconfig with a fresh token of an existing ServiceAccount. */
    async kubeconfigFor(namespace: string, serviceAccount: string) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccount}/token`;
      return writeKubeconfig((await request('POST', path, { spec: {} })).status.token);
    },
    /** Kills the API server. `startApiServer` brings it back with the same port, certificate and data. */
    stopApiServer: () => apiServer.stop(),
    startApiServer,
  };
}

async function startEtcd(folder: string) {
  const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcd = start(
    'etcd',
    flags({
      'data-dir': join(folder, 'etcd'),
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      'unsafe-no-fsync': true,
    }),
  );
  await etcd.until(() => fetch(`${client}/health`));
  return client;
}

function apiServerFlags(folder: string, port: number, etcd: string, adminToken: string) {
  const [keyFile, tokenFile] = [join(folder, 'service-account.key'), join(folder, 'tokens.csv')];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(tokenFile, `${adminToken},admin,admin,system:masters\n`);
  return flags({
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'cert-dir': folder,
    'etcd-servers': etcd,
    'endpoint-reconciler-type': 'none',
    'authorization-mode': 'RBAC',
    'token-auth-file': tokenFile,
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': keyFile,
    'service-account-signing-key-file': keyFile,
    'service-cluster-ip-range': '10.96.0.0/16',
    'allow-privileged': true,
    // A module's webhook then fails at once for want of endpoints, and no Service address is ever dialled.
    'enable-aggregator-routing': true,
  });
}
