name: Bide
description: Runs a coding agent, or a batch of tasks, to its end. The step fails unless the work is done.

inputs:
  prompt:
    description: What to do. Give this or `batch`.
  batch:
    description: A YAML list of tasks. Each task there has its own engine, model, permissions and check.
  engine:
    description: claude, codex, gemini, opencode, qwen, copilot or acp. By default the first one installed.
  command:
    description: The agent to start, as "PROGRAM ARGS". Required for acp.
  model:
    description: The model, as the engine names it.
  permissions:
    description: ask, deny or allow. With ask, a request for a permission fails the step.
  check:
    description: A command that must exit 0 for the work to count as done.
  attempts:
    description: How often the check may run.
  timeout:
    description: When to give up, such as 2h.
  offers:
    description: With finish, "Done. Want me to add a test?" passes.
  junit:
    description: A file to write JUnit XML to.
  working-directory:
    description: The folder to work in.
    default: .

outputs:
  exit-code:
    description: The exit code of `bide run` or `bide batch --wait`.
    value: ${{ steps.bide.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Build Bide, and put it on the PATH
      shell: bash
      run: |
        main="$GITHUB_ACTION_PATH/dist/cli/main.js"
        [ -e "$main" ] || node "$GITHUB_ACTION_PATH/scripts/start.mjs" --version
        mkdir -p "$RUNNER_TEMP/bide-bin"
        printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$(command -v node)" "$main" > "$RUNNER_TEMP/bide-bin/bide"
        chmod +x "$RUNNER_TEMP/bide-bin/bide"
        echo "$RUNNER_TEMP/bide-bin" >> "$GITHUB_PATH"

    - name: Run Bide
      id: bide
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # An input reaches the shell only as a variable, so no text in it can run.
      env:
        INPUT_PROMPT: ${{ inputs.prompt }}
        INPUT_BATCH: ${{ inputs.batch }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_PERMISSIONS: ${{ inputs.permissions }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_ATTEMPTS: ${{ inputs.attempts }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_OFFERS: ${{ inputs.offers }}
        INPUT_JUNIT: ${{ inputs.junit }}
      run: |
        if [ "${INPUT_PROMPT:+given}${INPUT_BATCH:+given}" != given ]; then
          echo '::error::Give the action either a prompt or a batch.'
          exit 2
        fi
        flags=()
        for flag in engine command model permissions check attempts timeout offers junit; do
          variable="INPUT_$(tr '[:lower:]' '[:upper:]' <<< "$flag")"
          [ -z "${!variable}" ] || flags+=("--$flag=${!variable}")
        done

        # The runner would obey a line of the agent's that starts with "::".
        token=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$token"
        code=0
        if [ -n "$INPUT_PROMPT" ]; then
          bide run "${flags[@]}" --summary "$GITHUB_STEP_SUMMARY" - <<< "$INPUT_PROMPT" 2>&1 || code=$?
        else
          bide batch "${flags[@]}" --wait - < "$INPUT_BATCH" 2>&1 || code=$?
          bide report --markdown >> "$GITHUB_STEP_SUMMARY" || true
        fi
        echo "::$token::"
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
