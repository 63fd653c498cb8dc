//! `TYPE/NAME...` and `TYPE NAME...`, as kubectl reads them.

use super::Usage;
use crate::diagnosis::Request;

pub fn requests(words: &[String], namespace: Option<&str>) -> Result<Vec<Request>, Usage> {
    let pairs: Vec<(&str, &str)> = match words {
        [] => return Err(Usage("name an object, as TYPE/NAME or TYPE NAME".to_owned())),
        [lone] if !lone.contains('/') => {
            return Err(Usage(format!("name an object too, as in {lone}/NAME")));
        }
        [first, names @ ..] if !words.iter().any(|word| word.contains('/')) => {
            names.iter().map(|name| (first.as_str(), name.as_str())).collect()
        }
        _ => (words.iter().map(|word| word.split_once('/')).collect::<Option<_>>()).ok_or_else(
            || Usage("write either TYPE/NAME... or TYPE NAME..., not both".to_owned()),
        )?,
    };
    if let Some(namespace) = namespace.filter(|namespace| !is_name(namespace)) {
        return Err(Usage(format!("{namespace:?} cannot be a namespace; check -n")));
    }
    let request = |(type_name, name): (&str, &str)| {
        if type_name.is_empty() || !is_name(name) {
            return Err(Usage(format!(
                "{:?} is not TYPE/NAME; give a namespace with -n",
                format!("{type_name}/{name}")
            )));
        }
        let namespace = namespace.map(str::to_owned);
        Ok(Request { type_name: type_name.to_owned(), name: name.to_owned(), namespace, uid: None })
    };
    pairs.into_iter().map(request).collect()
}

fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}
