import { plan } from '../../src/plan/index.js';
import { TestFleet } from '../support/fleet.js';

export const TUESDAY = new Date('2027-01-05T10:00:00Z');
export const SATURDAY = new Date('2027-01-09T21:00:00Z');
export const SATURDAY_NIGHTS = JSON.stringify({ default: { days: ['Sat'], begin: '21:00:00Z', end: '02:00:00Z' } });

/** A fleet in which each module's regular channel gives whatever was last released. */
export class ReleasingFleet extends TestFleet {
  release(name, version, objects?, spec = {}) {
    return this.module(name, version, { objects, ...spec }).channels(name, { regular: version });
  }

  plan(options = {}) {
    return plan({ source: this.source, out: this.out, now: TUESDAY, ...options });
  }

  run(...args) {
    return this.cli(...args, '--out', this.out, '--now', TUESDAY.toISOString());
  }

  object(cluster, kind, module = 'keda') {
    return this.rendered.manifests(cluster, module).find((object) => object.kind === kind);
  }
}

/** The clusters a and b, rendered with keda 1.0.0. */
export async function installed(objects?, settings = {}, spec = {}) {
  const fleet = new ReleasingFleet(settings).release('keda', '1.0.0', objects, spec);
  await fleet.cluster('a', ['keda']).cluster('b', ['keda']).deliver({ now: TUESDAY });
  return fleet;
}

export const codes = (problems) => problems.map(({ code }) => code);
