// Writes docs/reference/cli.md from the commands' own help. With --print, prints it.
import { writeFileSync } from 'node:fs';
import { buildProgram } from '../dist/cli/program.js';

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) => (command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

function helpOf(command) {
  let text = '';
  command.configureOutput({
    writeOut: (part) => (text += part),
    getOutHelpWidth: () => 120,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return text.trim();
}

const commands = leavesOf(await buildProgram([]));
const row = (command) =>
  `| [\`${nameOf(command)}\`](#${nameOf(command).replaceAll(' ', '-')}) | ${command.description()} |`;
const page = `<!-- Written by \`npm run docs\`. Change the commands' help, not this page. -->

# Commands

Results go to stdout, messages and progress to stderr. The exit code is 0 when done, holds and warnings included, 1 for
errors, and 2 for wrong usage.

<!-- prettier-ignore -->
| Command | Does |
| --- | --- |
${commands.map(row).join('\n')}

${commands.map((command) => `## ${nameOf(command)}\n\n\`\`\`text\n${helpOf(command)}\n\`\`\`\n`).join('\n')}`;

if (process.argv.includes('--print')) process.stdout.write(page);
else writeFileSync(new URL('../docs/reference/cli.md', import.meta.url), page);
