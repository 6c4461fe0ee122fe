import type { RenderedFleet } from '../output/rendered-fleet.js';

export async function openOutput(out: string): Promise<RenderedFleet> {
  const { RenderedFleet } = await import('../output/rendered-fleet.js');
  return new RenderedFleet(out);
}
