- id: voicemd
  name: voicemd diff
  description: Review the changes to VOICE.md contracts in a commit, a push or a branch. It needs voicemd on the PATH.
  entry: scripts/pre-commit.sh
  language: script
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  # A contract can extend any file, so any commit may change one.
  always_run: true
  pass_filenames: false
  # A change that passes is still worth reading.
  verbose: true
