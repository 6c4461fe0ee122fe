// Fails unless the description of this job's pull request or merge request has the compliance box ticked.
import { readFileSync } from 'node:fs';

const STATEMENT = 'I confirm that this module meets our compliance requirements';
// What a reviewer would not see as a ticked box: comments and code blocks.
const HIDDEN = /<!--[^]*?(?:-->|$)|(`{3,}|~{3,})[^]*?(?:\1|$)/g;
const TICKED = new RegExp(`^ {0,3}[-*] \\[[xX]\\] ${STATEMENT}`, 'm');

const { env } = process;
const description = env.GITLAB_CI
  ? env.CI_MERGE_REQUEST_DESCRIPTION
  : JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8')).pull_request.body;

if (!TICKED.test((description ?? '').replace(HIDDEN, ' hidden '))) {
  console.error(`This change submits a module. Put this line at the top of its description:\n\n- [x] ${STATEMENT}.`);
  if (env.GITLAB_CI) console.error('\nThen run a new pipeline.');
  process.exitCode = 1;
}
