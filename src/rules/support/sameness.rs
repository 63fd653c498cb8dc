//! Whether another cluster is the one that an object stands for.

/// The variants go from the weakest answer to the strongest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sameness {
    /// With what is lacking.
    Unproven(String),
    /// With the sign of that.
    Different(String),
    Same,
}

impl Sameness {
    /// An empty ID is none.
    pub fn of_ids(what: &str, here: &str, there: &str) -> Self {
        match (here, there) {
            (_, "") => Self::Unproven(format!("{what} is missing")),
            ("", _) => Self::Unproven(format!("nothing here can be compared with {what}")),
            _ if here == there => Self::Same,
            _ => {
                Self::Different(crate::text::excerpt(&format!("{what} is {there}, and not {here}")))
            }
        }
    }

    /// One difference outweighs every likeness.
    pub fn of_all(signs: impl IntoIterator<Item = Self>) -> Self {
        let weight = |it: &Self| (matches!(it, Self::Different(_)), *it == Self::Same);
        signs
            .into_iter()
            .max_by_key(weight)
            .unwrap_or(Self::Unproven("nothing can be compared".to_owned()))
    }
}
