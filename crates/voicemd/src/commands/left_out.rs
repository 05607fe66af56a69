//! Stand-ins for the commands whose cargo feature is off.

/// Without `$feature`, defines a `$command::$Flags` that only says which feature has the command.
macro_rules! unless {
    ($feature:literal, $command:ident::$Flags:ident) => {
        #[cfg(not(feature = $feature))]
        mod $command {
            use crate::{failure::Failure, terminal::Output, verdict::Verdict};

            // It takes any flags, so that the user reads what is missing, and not that a flag is
            // unknown.
            #[derive(clap::Args)]
            #[command(after_help = Self::CAUSE)]
            pub(crate) struct $Flags {
                #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
                ignored: Vec<std::ffi::OsString>,
            }

            impl $Flags {
                const CAUSE: &str = concat!(
                    "`voicemd ",
                    stringify!($command),
                    "` needs the cargo feature `",
                    $feature,
                    "`, which this build lacks"
                );

                pub(super) fn run(self, _: &mut Output) -> Result<Verdict, Failure> {
                    let cure = concat!(
                        "install it again with `--features ",
                        $feature,
                        "`, or without `--no-default-features`"
                    );
                    Err(Failure::new(Self::CAUSE, cure))
                }
            }
        }
    };
}

pub(super) use unless;
