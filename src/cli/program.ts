import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Command } from 'commander';

const GROUPS: Record<string, string> = {
  get: 'Show what is rendered',
  module: 'Change, author and verify modules',
  cluster: 'Retire clusters',
  image: "Build the agent's container image",
  ocm: 'Build, publish, sign, verify and mirror OCM components',
};

interface CommandFile {
  /** Adds the command. It imports the library only in its action, which keeps `--help` quick. */
  register: (parent: Command) => void;
}

/** Each file in `commands/` is one command: `get-images.js` is `get images`. Loads only the one that is named. */
export async function buildProgram(args = process.argv.slice(2)): Promise<Command> {
  const { description, version } = createRequire(import.meta.url)('../../package.json') as Record<
    'description' | 'version',
    string
  >;
  const program = new Command('kyma-gitops').description(description).version(version).exitOverride();
  const folder = new URL('commands/', import.meta.url);
  const all = readdirSync(folder).filter((file) => file.endsWith('.js'));
  const named = all.find((file) =>
    file
      .slice(0, -'.js'.length)
      .split('-')
      .every((word, index) => word === args[index]),
  );
  const files = named ? [named] : all;
  const commands = await Promise.all(
    files.sort().map(async (file) => ({ file, ...((await import(new URL(file, folder).href)) as CommandFile) })),
  );
  for (const { file, register } of commands) register(parentOf(file, program));
  return program;
}

function parentOf(file: string, program: Command): Command {
  const [group, summary] = Object.entries(GROUPS).find(([name]) => file.startsWith(`${name}-`)) ?? [];
  if (!group || !summary) return program;
  return program.commands.find((command) => command.name() === group) ?? program.command(group).description(summary);
}
