# To copy into .gitlab-ci.yml.

# One pipeline for each push. Without this, a merge request gets a second one that has only the
# job below, and which can pass for it while your own jobs fail. If you have a `workflow`, put the
# first two rules at its top.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

voicemd:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    # Set these here, since a fork does not get your project's variables: VOICEMD_REPOSITORY to the
    # Git URL of voicemd, and VOICEMD_REV to the commit of it that you trust.
  # Any merge request can write this, so nothing in it is used before it is checked again.
  cache:
    key: voicemd-$VOICEMD_REV
    paths: [.voicemd-cache]
    when: always
  script:
    # That commit has the key of its releases. It downloads its own, and builds only if there is none.
    - |
      scratch=${CI_PROJECT_DIR:?}.tmp/voicemd
      rm -rf "$scratch"
      git clone --quiet --filter=blob:none --no-checkout -- "${VOICEMD_REPOSITORY:?set it in .gitlab-ci.yml}" "$scratch/source"
      git -C "$scratch/source" switch --quiet --detach -- "${VOICEMD_REV:?set it in .gitlab-ci.yml}"
      python3 -I -B "$scratch/source/scripts/action/install_gitlab.py" "$scratch" .voicemd-cache
      export PATH="$scratch/bin:$PATH"
    # In a fork, `origin` is the author's copy, with whatever gate the author has put there.
    - |
      target=origin
      if [ "$CI_PROJECT_URL" != "$CI_MERGE_REQUEST_PROJECT_URL" ]; then
        target=$CI_MERGE_REQUEST_PROJECT_URL.git
      fi
      git -c credential.helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f' \
        fetch --no-tags "$target" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/voicemd/target"
    - |
      if ! tree=$(git merge-tree --write-tree refs/voicemd/target HEAD); then
        echo "The merge request does not merge; update its branch." >&2
        exit 2
      fi
    # A commit, since the gate reads from history who wrote each change.
    - merged=$(git -c user.name=voicemd -c user.email=voicemd@invalid commit-tree "$tree" -p refs/voicemd/target -p HEAD -m Merge)
    - voicemd diff refs/voicemd/target "$merged" --format markdown > voicemd.md || status=$?
    - cat voicemd.md
    - exit "${status:-0}"
  artifacts:
    when: always
    expose_as: VOICE review
    paths: [voicemd.md]
