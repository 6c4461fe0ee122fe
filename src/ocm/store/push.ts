import { describeComponent } from '../descriptor.js';
import { openComponents, withReferences } from './component.js';
import { type Outcome, publishComponent } from './publish.js';
import { withWorkspace } from './repository.js';

/** Publishes components as they are, after those that they refer to. Their images stay where they are. */
export function pushComponents(
  address: string,
  to: string,
  overwrite: boolean,
): Promise<{ component: string; outcome: Outcome }[]> {
  return withWorkspace(async (workspace) => {
    const components = await withReferences(await openComponents(workspace, address));
    const target = await workspace.open(to, { create: true });
    const pushed = [];
    for (const stored of components) {
      const outcome = await publishComponent(stored, target, overwrite);
      pushed.push({ component: describeComponent(stored.descriptor.component), outcome });
    }
    return pushed;
  });
}
