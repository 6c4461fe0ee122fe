import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ClusterSnapshot } from '../rollout/snapshot.js';
import { formatInstant } from '../schema/time.js';
import { clusterHealth, HEALTHS, moduleHealth, versionOf } from './health.js';

const asset = (name: string): string =>
  readFileSync(new URL(`../../assets/status-page/${name}`, import.meta.url), 'utf8');

/** One HTML file that loads nothing. */
export function statusPage(clusters: readonly ClusterSnapshot[], now = new Date()): string {
  const [style, script] = [asset('page.css'), asset('page.js')];
  const data = {
    madeAt: formatInstant(now.getTime()),
    healths: HEALTHS,
    clusters: clusters.map((cluster) => ({
      ...cluster,
      health: clusterHealth(cluster),
      modules: cluster.modules.map((module) => ({
        ...module,
        health: moduleHealth(module, cluster),
        version: module.applied && versionOf(module.applied),
      })),
    })),
  };
  const parts: Record<string, string> = {
    policy: `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${hashSource(style)}; script-src ${hashSource(script)}" />`,
    style: `<style>${style}</style>`,
    // Clusters wrote some of this text, and none of it may end the element.
    data: `<script id="data" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>`,
    script: `<script type="module">${script}</script>`,
  };
  return asset('page.html').replace(/<!-- (\w+) -->/g, (_, name: string) => parts[name] ?? '');
}

// A browser hashes the text after it has turned CRLF into LF.
function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('base64')}'`;
}
