import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { fail, messageOf } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import { numberAt } from '../record/fields.js';

export interface KubeconfigChoice {
  /** A file. By default `KUBECONFIG`, then the pod's ServiceAccount, then `~/.kube/config`. */
  kubeconfig?: string;
  /** By default the current one. */
  context?: string;
}

/** Unlike client-node's default, this never falls back to a server on localhost. */
export function loadKubeconfig({ kubeconfig, context }: KubeconfigChoice): KubeConfig {
  return choose(loadFiles(kubeconfig), context);
}

/** For many clusters: reads the files once, and gives each context's `config` on demand. */
export function loadContexts(kubeconfig?: string): Map<string, () => KubeConfig> {
  const all = loadFiles(kubeconfig);
  const byName = <T extends { name: string }>(entries: T[]): Map<string, T> =>
    new Map(entries.toReversed().map((entry) => [entry.name, entry]));
  const [clusters, users, contexts] = [byName(all.clusters), byName(all.users), byName(all.contexts)];
  const only = (name: string): KubeConfig => {
    const { cluster = '', user = '' } = contexts.get(name) ?? {};
    const config = new KubeConfig();
    config.loadFromOptions({
      clusters: [clusters.get(cluster) ?? []].flat(),
      users: [users.get(user) ?? []].flat(),
      contexts: [contexts.get(name)],
    });
    return choose(config, name);
  };
  return new Map(all.contexts.map(({ name }) => [name, () => only(name)]));
}

function choose(config: KubeConfig, context: string | undefined): KubeConfig {
  const names = config.contexts.map(({ name }) => name);
  const chosen = context ?? config.currentContext;
  if (!chosen)
    fail('no-context', `The kubeconfig has no current context. Name one with --context. ${suggest('', names)}`);
  if (!names.includes(chosen))
    fail('unknown-context', `The kubeconfig has no context "${chosen}". ${suggest(chosen, names)}`);
  config.setCurrentContext(chosen);
  if (!config.getCurrentCluster())
    fail('bad-kubeconfig', `The kubeconfig lacks the cluster of context "${chosen}". Add it.`);
  return config;
}

function loadFiles(kubeconfig: string | undefined): KubeConfig {
  const merged = new KubeConfig();
  const named = kubeconfig ? [kubeconfig] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  if (named.length === 0 && process.env.KUBERNETES_SERVICE_HOST) {
    merged.loadFromCluster();
    return merged;
  }
  const files = named.length > 0 ? named : [join(homedir(), '.kube', 'config')];
  const configs = files.filter((file) => existsSync(file)).map(loadFile);
  if (configs.length === 0)
    fail('no-kubeconfig', `There is no kubeconfig at ${files.join(' or ')}. Name one in KUBECONFIG.`);
  // As in kubectl the first entry of a name wins, since look-ups stop at the first.
  merged.loadFromOptions({
    clusters: configs.flatMap(({ clusters }) => clusters),
    users: configs.flatMap(({ users }) => users),
    contexts: configs.flatMap(({ contexts }) => contexts),
    currentContext: configs.find(({ currentContext }) => currentContext)?.currentContext,
  });
  return merged;
}

function loadFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // A YAML error's message quotes the lines around it, which hold credentials.
    const line = numberAt(error, 'mark', 'line');
    if (line !== undefined)
      fail('bad-kubeconfig', 'This is not valid YAML. Correct it.', { file, line: line + 1, column: 1 });
    const reason = error instanceof TypeError ? 'it is empty or holds something else' : messageOf(error);
    fail('bad-kubeconfig', `Cannot read ${file} as a kubeconfig: ${reason}. Correct it, or name another.`);
  }
  return config;
}
