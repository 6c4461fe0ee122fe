import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { tempDir } from '../support/cleanup.js';
import { git, PROJECT } from '../support/fleet.js';
import { startGitServer } from '../support/git-server.js';
import { serveHttp } from '../support/ports.js';
import { run, tryRun } from '../support/process.js';
import { startRegistry } from '../support/registry.js';

const TOKEN = 'job-token';
const BOT = { user: { login: 'github-actions[bot]' }, author: { id: 1 } };

// Programs that would download something. The tests' own tools and node_modules are there already.
const DOWNLOADERS = { apk: '', go: '', npm: `ln -s '${join(PROJECT, 'node_modules')}' .` };

export interface JobOptions {
  /** The branch of the pull request, and its description. */
  request?: { branch: string; description?: string };
  now?: string;
  /** Shell scripts that stand in for more programs. */
  programs?: Record<string, string>;
}

/** A git server that wants a token, an API for comments, and a runner for the scripts of the jobs that `init` wrote. */
export async function startForge(provider: 'github' | 'gitlab') {
  const registry = await startRegistry();
  const baseImage = `${registry.host}/base:1`;
  const emptyLayer = join(tempDir(), 'layer.tar');
  writeFileSync(emptyLayer, Buffer.alloc(1024));
  await run('crane', ['append', '--oci-empty-base', '-f', emptyLayer, '-t', baseImage]);
  const user = provider === 'github' ? 'x-access-token' : 'gitlab-ci-token';
  const { url, folder: bare } = await (
    await startGitServer({ credentials: `${user}:${TOKEN}` })
  ).createRepository('fleet');
  const server = new URL(url).origin;
  const comments = [];
  const api = await serveHttp((request, response) => answer(provider, comments, request, response));

  async function runJob(name: string, { request, now, programs }: JobOptions = {}) {
    const [workspace, temp] = [tempDir(), tempDir()];
    git(
      workspace,
      'clone',
      '--quiet',
      '--single-branch',
      `--branch=${request?.branch ?? 'main'}`,
      `file://${bare}`,
      '.',
    );
    git(workspace, 'remote', 'set-url', 'origin', url);
    mkdirSync(join(temp, 'bin'));
    for (const [program, script] of Object.entries({ ...DOWNLOADERS, ...programs })) {
      writeFileSync(join(temp, 'bin', program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
    const base = {
      PATH: join(temp, 'bin') + delimiter + process.env.PATH,
      HOME: temp,
      TMPDIR: temp,
      GITLAB_CI: undefined,
      KUBECONFIG: undefined,
      GIT_ALLOW_PROTOCOL: 'http',
      GIT_TERMINAL_PROMPT: '0',
      KYMA_GITOPS_BASE_IMAGE: baseImage,
    };
    const shell = (flags: string[], script: string, cwd: string, variables) => {
      const timed = now ? script.replace(/kyma-gitops (?:plan|render)(?= -)/g, `$& --now ${now}`) : script;
      return tryRun('bash', [...flags, '-c', timed], { cwd, env: { ...base, ...variables } });
    };
    const job = { name, workspace, temp, request, server, api, bare, shell, path: base.PATH };
    return provider === 'github' ? runGitHubJob(job) : runGitLabJob(job);
  }

  // Clusters often read over SSH, and the job must still get by with its token.
  return {
    bare,
    url,
    user,
    token: TOKEN,
    agentImage: `${registry.host}/agent:1`,
    sshUrl: 'git@127.0.0.1:fleet.git',
    comments,
    runJob,
  };
}

const documentsIn = (folder: string) =>
  readdirSync(folder).map((file) => parse(readFileSync(join(folder, file), 'utf8')));

async function runGitHubJob({ name, workspace, temp, request, server, api, bare, shell, path }) {
  const { jobs, defaults } = documentsIn(join(workspace, '.github/workflows')).find((workflow) => workflow.jobs[name]);
  const files = Object.fromEntries(
    ['PATH', 'OUTPUT', 'STEP_SUMMARY', 'EVENT_PATH'].map((key) => [`GITHUB_${key}`, join(temp, key)]),
  );
  for (const file of Object.values(files)) writeFileSync(file, '');
  const event = { pull_request: { number: 7, body: request?.description ?? null } };
  writeFileSync(files.GITHUB_EVENT_PATH, JSON.stringify(event));
  const read = (key: string) => readFileSync(files[key], 'utf8');
  const values = {
    'runner.temp': temp,
    'github.token': TOKEN,
    'secrets.': '',
    'base.sha': git(bare, 'rev-parse', 'main'),
  };
  const evaluate = (text: string) =>
    text.replace(/\$\{\{(.*)\}\}/, (_, term) => Object.entries(values).find(([key]) => term.includes(key))[1]);

  let log = '';
  for (const step of jobs[name].steps) {
    if (step.uses?.startsWith('actions/checkout')) {
      expect(step.with['fetch-depth']).toBe(0);
      if (step.with['persist-credentials'] !== false) {
        const header = `authorization: Basic ${btoa(`x-access-token:${TOKEN}`)}`;
        git(workspace, 'config', `http.${server}/.extraheader`, header);
      }
    }
    if (!step.run || (step.if && !read('GITHUB_OUTPUT').includes(`${step.if.split('.').at(-1)}=true`))) continue;
    const own = Object.entries<string>({ ...jobs[name].env, ...step.env }).map(([key, text]) => [key, evaluate(text)]);
    const cwd = join(workspace, defaults.run['working-directory']);
    const { code, stdout, stderr } = await shell(['-eo', 'pipefail'], step.run, cwd, {
      ...files,
      ...Object.fromEntries(own),
      PATH: read('GITHUB_PATH').replaceAll('\n', delimiter) + path,
      RUNNER_TEMP: temp,
      GITHUB_WORKSPACE: workspace,
      GITHUB_SERVER_URL: server,
      GITHUB_API_URL: api,
      GITHUB_REPOSITORY: 'org/fleet',
      GITHUB_ACTOR: 'actor',
    });
    log += stdout + stderr;
    if (code !== 0) return { code, log: log + read('GITHUB_STEP_SUMMARY') };
  }
  return { code: 0, log: log + read('GITHUB_STEP_SUMMARY') };
}

async function runGitLabJob({ name, workspace, request, server, api, shell }) {
  const jobs = Object.assign({}, ...documentsIn(join(workspace, '.gitlab/ci')));
  const job = jobs[`kyma-gitops ${name}`];
  const shared = jobs[job.extends];
  expect(shared.variables.GIT_DEPTH).toBe('0');
  const script = [...shared.before_script, ...job.script].join('\n');
  const { code, stdout, stderr } = await shell(['--posix', '-eo', 'pipefail'], script, workspace, {
    ...job.variables,
    GITLAB_CI: 'true',
    CI_JOB_TOKEN: TOKEN,
    COMMENT_TOKEN: TOKEN,
    CI_SERVER_URL: server,
    CI_PROJECT_URL: `${server}/fleet`,
    CI_PROJECT_DIR: workspace,
    CI_API_V4_URL: api,
    ...(request && {
      CI_MERGE_REQUEST_IID: '7',
      CI_MERGE_REQUEST_PROJECT_ID: '3',
      CI_MERGE_REQUEST_DESCRIPTION: request.description,
    }),
  });
  return { code, log: stdout + stderr };
}

const ROUTES = {
  github: {
    list: '/repos/org/fleet/issues/7/comments',
    update: /^PATCH \/repos\/org\/fleet\/issues\/comments\/(\d+)$/,
  },
  gitlab: {
    list: '/projects/3/merge_requests/7/notes',
    update: /^PUT \/projects\/3\/merge_requests\/7\/notes\/(\d+)$/,
  },
};

async function answer(provider, comments, request, response) {
  const { list, update } = ROUTES[provider];
  const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
  const call = `${request.method} ${pathname}`;
  const reply = (value) => response.end(JSON.stringify(value));
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
  if (call === 'GET /user') return reply(BOT.author);
  if (call === `POST ${list}`) return reply(comments.push({ ...BOT, ...(await json(request)) }));
  if (call === `GET ${list}`) {
    const [page, size] = ['page', 'per_page'].map((key) => Number(searchParams.get(key)));
    return reply(comments.map((comment, id) => ({ ...comment, id })).slice((page - 1) * size, page * size));
  }
  const comment = comments[update.exec(call)?.[1]];
  return comment ? reply(Object.assign(comment, await json(request))) : response.writeHead(404).end();
}
