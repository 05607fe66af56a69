- id: voicemd
  name: voicemd diff
  description: Review the staged changes to VOICE.md contracts. It needs voicemd on the PATH.
  entry: voicemd diff --staged
  language: system
  # A contract can extend any file, so any commit may change one.
  always_run: true
  pass_filenames: false
