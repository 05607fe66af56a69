//! Reviews what merging one commit into another would do, as the GitHub Action does.

use voicemd_git::Repository;
use voicemd_review::{Error, Range, Request, Review, review};

/// The review of `base` against its merge with `head`, and the repository that has that merge. The
/// review can read its sides only while the repository is kept.
pub fn review_merge(
    repository: &Repository,
    [base, head]: [&str; 2],
    request: &Request,
) -> Result<(Review, Repository), Error> {
    let (target, proposed) = (repository.commit(base)?.id(), repository.commit(head)?.id());
    let (repository, merge) = repository.with_merge(target, proposed)?;
    let range = Range::new([target, merge].map(|commit| commit.to_string()));
    let mut review = review(&repository, &range, request)?;
    review.report.base.rev = base.to_owned();
    review.report.head.rev = format!("{head}, merged");
    Ok((review, repository))
}
