// Which assets each CI provider gets, and where.

export interface Provider {
  /** Assets by their path in the repository. */
  shared: Record<string, string>;
  fleetJobs: Record<string, string>;
  submissionJob: Record<string, string>;
  /** Every path at which the provider looks for one. A new one goes to the first. */
  codeOwners: [string, ...string[]];
  requestTemplate: [string, ...string[]];
  /** What only the provider's own settings can do. */
  fleetSteps: string[];
  submissionSteps: string[];
}

export const GITLAB_PIPELINE = '.gitlab-ci.yml';

export const PROVIDERS = {
  github: {
    shared: {},
    fleetJobs: { '.github/workflows/kyma-gitops.yml': 'github/fleet.yml' },
    submissionJob: { '.github/workflows/kyma-gitops-submission.yml': 'github/submission.yml' },
    codeOwners: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
    requestTemplate: ['.github/pull_request_template.md', 'pull_request_template.md', 'docs/pull_request_template.md'],
    fleetSteps: [],
    submissionSteps: ['In the branch rules, require the check "verify" and a review from code owners.'],
  },
  gitlab: {
    shared: { [GITLAB_PIPELINE]: 'gitlab/gitlab-ci.yml', '.gitlab/ci/kyma-gitops.yml': 'gitlab/shared.yml' },
    fleetJobs: { '.gitlab/ci/kyma-gitops-fleet.yml': 'gitlab/fleet.yml' },
    submissionJob: { '.gitlab/ci/kyma-gitops-submission.yml': 'gitlab/submission.yml' },
    codeOwners: ['.gitlab/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'],
    requestTemplate: ['.gitlab/merge_request_templates/Default.md'],
    fleetSteps: [
      'Under Settings > CI/CD > Job token permissions, allow Git push requests to the repository.',
      'Under Build > Pipeline schedules, add an hourly one.',
      'For plans as comments, set the masked variable COMMENT_TOKEN to a project token (Reporter, scope api).',
    ],
    submissionSteps: ['In the project settings, require a passing pipeline and approval from code owners.'],
  },
} satisfies Record<string, Provider>;
