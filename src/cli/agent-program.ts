import { Command } from 'commander';
import { register } from './commands/agent.js';

/** Takes the place of `program.ts` in the agent's bundle, which holds this one command. */
export function buildProgram(): Command {
  const program = new Command('kyma-gitops').exitOverride();
  register(program);
  return program;
}
