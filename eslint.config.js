import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder under src/ imports code only from the rows above its own. Types may come from anywhere.
const LAYERS = [
  ['problem', 'memo'],
  ['record'],
  ['yaml', 'kube', 'tool'],
  ['source', 'agent'],
  ['schema', 'git'],
  ['ocm'],
  ['model', 'image'],
  ['manifest'],
  ['resolve', 'vendor', 'component'],
  ['render'],
  ['output'],
  ['rollout'],
  ['fleet'],
  ['plan', 'edit'],
  ['init', 'status'],
  ['author', 'migrate'],
  ['cli'],
];
const AGENT_MAY_IMPORT = ['problem', 'record', 'kube'];
// Each of these packages stays behind one folder.
const PACKAGE_HOMES = { cdk8s: 'render', constructs: 'render', 'simple-git': 'git', '@kubernetes/client-node': 'kube' };

function importRules(folder, row) {
  const allowed = folder === 'agent' ? AGENT_MAY_IMPORT : LAYERS.slice(0, row).flat();
  const message = `src/${folder} may import only from: ${allowed.join(', ')}.`;
  const paths = Object.entries(PACKAGE_HOMES)
    .filter(([, home]) => home !== folder)
    .map(([name, home]) => ({ name, allowTypeImports: true, message: `Use it through src/${home}.` }));
  return [1, 2].map((depth) => {
    const regex = `^(\\.\\.\\u002F){${depth}}(?!(${[folder, ...allowed].join('|')})\\u002F)`;
    return {
      files: [`src/${folder}/${'*/'.repeat(depth - 1)}*.ts`],
      rules: {
        '@typescript-eslint/no-restricted-imports': [
          'error',
          { paths, patterns: [{ regex, allowTypeImports: true, message }] },
        ],
        'no-restricted-syntax': ['error', { selector: `ImportExpression[source.value=/${regex}/]`, message }],
      },
    };
  });
}

export default ts.config(
  { ignores: ['dist', '.cache', 'coverage'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  LAYERS.flatMap((folders, row) => folders.flatMap((folder) => importRules(folder, row))),
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
);
