# The agent's image. Run `npm run build` first, unless this is an installed package.
# Without a container engine, `kyma-gitops image push` builds the same.
ARG BASE=gcr.io/distroless/nodejs22-debian13:nonroot
FROM ${BASE}
COPY --chmod=644 dist/agent.mjs /agent.mjs
ENV PATH=/nodejs/bin:/usr/local/bin:/usr/bin:/bin
USER 65532:65532
ENTRYPOINT ["node", "--optimize-for-size", "--max-semi-space-size=1", "--no-opt", "/agent.mjs", "agent"]
