# For .github/workflows. In another repository, `uses` names your copy of Bide, as in OWNER/bide@main.
name: Fix the build
on:
  workflow_dispatch:
    inputs:
      prompt:
        description: What to do
        default: Make the tests pass
permissions:
  contents: read
jobs:
  agent:
    runs-on: ubuntu-latest
    timeout-minutes: 130
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install -g @anthropic-ai/claude-code
      - uses: ./
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          prompt: ${{ inputs.prompt }}
          check: npm test
          permissions: allow
          offers: finish
          timeout: 2h
          junit: ${{ runner.temp }}/bide.xml
