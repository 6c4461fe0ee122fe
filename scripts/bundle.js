// Bundles the compiled agent into dist/agent.mjs, the only file that its image adds to Node.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const inDist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

const agentCommandOnly = {
  name: 'agent-command-only',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/program\.js$/ }, () => ({ path: inDist('cli/agent-program.js') }));
  },
};

// KubeConfig imports these for client-node's typed calls, which we never make. They are over half of the bundle.
const withoutTypedClient = {
  name: 'without-typed-client',
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:\.\/gen\/index\.js|node-fetch)$/ }, ({ path, importer }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({
      contents: 'export let createConfiguration, ServerConfiguration, Headers;',
    }));
  },
};

await build({
  entryPoints: [inDist('cli/main.js')],
  outfile: inDist('agent.mjs'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  minify: true,
  // Its CommonJS dependencies call `require`.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  plugins: [agentCommandOnly, withoutTypedClient],
});
