// Posts a plan on the pull request or merge request of this CI job, in place of the one that it posted before.
import { readFileSync } from 'node:fs';

const MARKER = '<!-- kyma-gitops plan -->';
const PAGE_SIZE = 100;
const { env } = process;
// A plan that failed before it began must not leave the last one standing.
const body = readFileSync(process.argv[2], 'utf8') || `${MARKER}\nThere is no plan. The job's log says why.\n`;

function github() {
  const { number } = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8')).pull_request;
  const issues = `${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/issues`;
  return {
    comments: `${issues}/${number}/comments`,
    update: (id) => ['PATCH', `${issues}/comments/${id}`],
    isOwn: ({ user }) => user?.login === 'github-actions[bot]',
  };
}

async function gitlab() {
  const notes = `${env.CI_API_V4_URL}/projects/${env.CI_MERGE_REQUEST_PROJECT_ID}/merge_requests/${env.CI_MERGE_REQUEST_IID}/notes`;
  const self = await call('GET', `${env.CI_API_V4_URL}/user`);
  return { comments: notes, update: (id) => ['PUT', `${notes}/${id}`], isOwn: ({ author }) => author?.id === self.id };
}

async function call(method, url, content) {
  const response = await fetch(url, {
    method,
    headers: { authorization: `Bearer ${env.COMMENT_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify(content),
    signal: AbortSignal.timeout(60_000),
  });
  if (!response.ok) throw new Error(`${method} ${url} gave ${response.status}`);
  return response.json();
}

async function earlierComment({ comments, isOwn }) {
  for (let page = 1; ; page++) {
    const found = await call('GET', `${comments}?per_page=${PAGE_SIZE}&page=${page}`);
    const own = found.find((comment) => isOwn(comment) && comment.body?.startsWith(MARKER));
    if (own || found.length < PAGE_SIZE) return own;
  }
}

try {
  if (!env.COMMENT_TOKEN) {
    console.error('This job has no COMMENT_TOKEN, so the plan is only with its results.');
  } else {
    const server = env.GITLAB_CI ? await gitlab() : github();
    const earlier = await earlierComment(server);
    await call(...(earlier ? server.update(earlier.id) : ['POST', server.comments]), { body });
  }
} catch (error) {
  console.error(`The plan cannot be posted: ${error.message}. Check that the token may comment.`);
  process.exitCode = 1;
}
