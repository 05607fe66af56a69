//! Keeps the secrets in a remote's URL out of messages.

/// `text`, with the user, the password and the query of each URL in it left out.
pub fn without_credentials(text: &str) -> String {
    let clean = |word: &str| {
        let Some((scheme, rest)) = word.split_once("://") else { return word.to_owned() };
        // A password may hold any character, so the last `@` ends it.
        let rest = rest.rsplit_once('@').map_or(rest, |(_, host)| host);
        match rest.split_once('?') {
            Some((path, query)) => format!("{scheme}://{path}{}", &query[query.trim_end().len()..]),
            None => format!("{scheme}://{rest}"),
        }
    };
    text.split_inclusive(char::is_whitespace).map(clean).collect()
}

#[test]
fn only_the_secrets_go() {
    assert_eq!(
        without_credentials(
            "cannot reach 'https://me:p@s/s@host/a.git' or http://host/b?token=x now"
        ),
        "cannot reach 'https://host/a.git' or http://host/b now"
    );
}
