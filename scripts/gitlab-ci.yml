# A job for .gitlab-ci.yml. Set VOICEMD_REPOSITORY to this project's Git URL, and VOICEMD_REV to the
# commit of it that you trust.
voicemd:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - cargo install --locked --no-default-features --git "$VOICEMD_REPOSITORY" --rev "$VOICEMD_REV" voicemd
    - git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/voicemd/target"
    - merged=$(git merge-tree --write-tree refs/voicemd/target HEAD)
    - voicemd diff refs/voicemd/target "$merged" --format markdown > voicemd.md || status=$?
    - cat voicemd.md
    - exit "${status:-0}"
  artifacts:
    when: always
    expose_as: VOICE review
    paths: [voicemd.md]
