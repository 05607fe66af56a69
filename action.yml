name: VOICE.md review
description: Show what a pull request does to VOICE.md contracts, and hold it until loosenings are approved.

inputs:
  fail-on:
    description: never, loosened, unclear, altered or any. By default, what .voicemd/review.yaml on the target branch says.
    default: ""
  args:
    description: Further flags for voicemd diff, such as --profile spoken.
    default: ""
  check-upstreams:
    description: true, to ask the remote whether a changed .voicemd/upstream.lock is true. Git must be able to read that remote.
    default: "false"
  program:
    description: A voicemd that is already installed. By default, the action downloads the release of its own source, or builds that source if there is none.
    default: ""
  releases:
    description: The address under which each tag has a folder of release files, or none to always build. By default, the releases of the action's repository.
    default: ""
  install-only:
    description: true, to get voicemd and review nothing. On the default branch, this caches a build for pull requests.
    default: "false"
  token:
    description: Fetches the two branches, writes the comments, and pushes approvals.
    default: ${{ github.token }}
  signing-key:
    description: On issue_comment only, the private SSH key that vouches for members. Keep it in an environment that only the default branch may use.
    default: ""
  check:
    description: The name of the gate's required check. After an approval, a status of this name gives the verdict on the new commit.
    default: review
  branches:
    description: Protected branches besides the default one, separated by spaces, whose pull requests may be approved by a comment.
    default: ""

outputs:
  program:
    description: The path of voicemd.
    value: ${{ inputs.program || steps.download.outputs.program || steps.build.outputs.program }}

runs:
  using: composite
  steps:
    - id: download
      if: inputs.program == ''
      shell: bash
      env:
        VOICEMD_RELEASES: ${{ inputs.releases || format('{0}/{1}/releases/download', github.server_url, github.action_repository || github.repository) }}
        VOICEMD_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        VOICEMD_TOKEN: ${{ inputs.token }}
      run: python3 -I -B "$GITHUB_ACTION_PATH/scripts/action/install.py" download
    - if: steps.download.outputs.restore-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.download.outputs.restore-key }}
        path: ${{ runner.tool_cache }}/voicemd/built
    - id: build
      if: inputs.program == '' && steps.download.outputs.program == ''
      shell: bash
      env:
        VOICEMD_RESTORE_KEY: ${{ steps.download.outputs.restore-key }}
      run: python3 -I -B -u "$GITHUB_ACTION_PATH/scripts/action/install.py" build
    - if: steps.build.outputs.save-key != '' && inputs.install-only == 'true' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.build.outputs.save-key }}
        path: ${{ runner.tool_cache }}/voicemd/built
    - if: inputs.install-only != 'true'
      shell: bash
      env:
        VOICEMD_PROGRAM: ${{ inputs.program || steps.download.outputs.program || steps.build.outputs.program }}
        VOICEMD_FAIL_ON: ${{ inputs.fail-on }}
        VOICEMD_ARGS: ${{ inputs.args }}
        VOICEMD_CHECK_UPSTREAMS: ${{ inputs.check-upstreams }}
        VOICEMD_TOKEN: ${{ inputs.token }}
        VOICEMD_SIGNING_KEY: ${{ inputs.signing-key }}
        # A push with any other token starts the check itself.
        VOICEMD_CHECK: ${{ inputs.token == github.token && inputs.check || '' }}
        VOICEMD_BRANCHES: ${{ inputs.branches }}
      run: python3 -I "$GITHUB_ACTION_PATH/scripts/action/review.py"
