import { MEMORY_NAME } from '../../record/control.js';
import type { RememberedCR } from '../../record/memory.js';
import { CONFIG_MAPS } from '../cluster/control-state.js';
import type { ModuleContext } from './context.js';

/** Changes keys of one of the agent's two ConfigMaps. `null` removes a key. */
export async function writeNotes(
  { client, cache }: Pick<ModuleContext, 'client' | 'cache'>,
  name: string,
  data: Record<string, string | null>,
): Promise<void> {
  const address = { ...CONFIG_MAPS, name };
  cache.wrote(address, await client.patch(address, { data }));
}

export async function remember(context: ModuleContext, remembered: RememberedCR | undefined): Promise<void> {
  const { installation } = context;
  await writeNotes(context, MEMORY_NAME, { [installation.module]: remembered ? JSON.stringify(remembered) : null });
  installation.remembered = remembered;
}

/** Should the module come back without its CR, the CR is then created again. */
export async function letMemoryLapse(context: ModuleContext): Promise<void> {
  const { remembered } = context.installation;
  if (remembered && !remembered.lapsed) await remember(context, { ...remembered, lapsed: true });
}
