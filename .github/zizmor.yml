# cargo-dist generates release.yml, and `dist generate --check` forbids edits to it. Only a pushed
# tag starts it, so only those who may push tags reach what is waived here.
rules:
  # It grants `contents: write` to all of its own jobs. The build job gets `contents: read`.
  excessive-permissions:
    ignore: [release.yml]
  # It puts the tag's name into its scripts.
  template-injection:
    ignore: [release.yml]
  # It hands every secret to build.yml, which reads only the signing key.
  secrets-inherit:
    ignore: [release.yml]
