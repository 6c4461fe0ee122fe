#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf, ProblemError } from '../problem/problem.js';
import { buildProgram } from './program.js';
import { reportProblems } from './terminal.js';

const WRONG_USAGE = 2;

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? undefined : 1));

try {
  await (await buildProgram()).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  else if (error instanceof ProblemError) reportProblems(error.problems);
  else if (process.env.KYMA_GITOPS_DEBUG) throw error;
  else reportProblems([{ code: 'unexpected', message: `${messageOf(error)}. Set KYMA_GITOPS_DEBUG=1 for a trace.` }]);
}
