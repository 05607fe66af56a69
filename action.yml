name: VOICE.md review
description: Show what a pull request does to VOICE.md contracts, and hold it until loosenings are approved.

inputs:
  fail-on:
    description: never, loosened, unclear, altered or any. By default, what .voicemd/review.yaml on the target branch says.
    default: ""
  args:
    description: Further flags for voicemd diff, such as --profile spoken.
    default: ""
  program:
    description: A voicemd that is already installed. By default, the action builds its own version.
    default: ""
  token:
    description: Fetches the two branches and writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - if: inputs.program == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        rustup toolchain install
        cargo install --locked --no-default-features --path crates/voicemd --root "$RUNNER_TEMP/voicemd"
    - shell: bash
      env:
        VOICEMD_PROGRAM: ${{ inputs.program || format('{0}/voicemd/bin/voicemd', runner.temp) }}
        VOICEMD_FAIL_ON: ${{ inputs.fail-on }}
        VOICEMD_ARGS: ${{ inputs.args }}
        VOICEMD_TOKEN: ${{ inputs.token }}
      run: python3 -I "$GITHUB_ACTION_PATH/scripts/action/review.py"
