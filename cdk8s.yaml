language: typescript
# `cdk8s synth` deletes its output first, and the previous output is the renderer's memory. So this is a scratch folder.
app: node dist/bin/main.js render fixtures/fleet --out .cache/synth
output: .cache/synth
