import { cpSync } from 'node:fs';
import { addCorpusModule, corpusModules } from '../support/corpus.js';
import { DEMO, TestFleet } from '../support/fleet.js';

/** Each upstream module version, alone in the clusters `flux-<id>` and `argo-<id>`. */
export async function renderCorpus() {
  const fleet = new TestFleet({ groups: [{ selector: { matchLabels: { engine: 'argo' } }, engine: 'argo' }] });
  for (const module of corpusModules()) {
    const { name, version, id } = module;
    addCorpusModule(fleet, module);
    for (const engine of ['flux', 'argo'])
      fleet.cluster(`${engine}-${id}`, [{ name, version }], { labels: { engine } });
  }
  await fleet.deliver();
  return fleet;
}

/** The demo fleet under other delivery settings, with a removed and an unmanaged module. */
export async function renderDemo(engine: string, topology: string) {
  const fleet = new TestFleet();
  cpSync(DEMO, fleet.source, { recursive: true });
  fleet.settings({ engine, topology, flux: { gitSecret: 'git' } });
  await fleet.cluster('leaving', ['event-bus', 'log-shipper']).deliver();
  await fleet.cluster('leaving', [{ name: 'event-bus', managed: false }]).deliver();
  return fleet;
}
