//! Decides, once for each suite, how its JSON inputs reach a Python function of several parameters.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use toml_edit::{DocumentMut, value};
use tribunal_bridge::JsonInput;

use crate::suite::{CONFIG, Case, Suite};
use crate::target::Target;
use crate::util::source::Source;
use crate::util::{Result, refuse};

/// Sets the way if `suite.toml` does not say, and then gives that file with the way written in it.
///
/// The cases that have answers keep their way. A suite whose answers rest on both ways is left as it is.
pub fn decide<'c>(
    suite: &Suite,
    answered: impl Iterator<Item = &'c Case>,
    new: &[&Case],
) -> Result<Option<(PathBuf, Vec<u8>)>> {
    let config = &suite.config;
    if !config.io.takes_json()
        || config.json_input.get().is_some()
        || config.oracle.python.is_none()
        || new.is_empty()
    {
        return Ok(None);
    }
    let oracle = Target::unlocked_oracle(suite)?;
    oracle.start()?;
    let parameters = oracle.facts().function.map(|function| function.parameters).unwrap_or_default();
    let [first, _, ..] = &parameters[..] else { return Ok(None) };
    let names_first = |case: &Case| {
        serde_json::from_slice::<HashMap<String, IgnoredAny>>(&case.request.input)
            .is_ok_and(|it| it.contains_key(&first.name))
    };
    let needs_several = parameters.iter().filter(|parameter| parameter.is_required).count() > 1;
    let (named, whole): (Vec<_>, Vec<_>) = answered.partition(|case| names_first(case));
    let way = match (named.len(), whole.len()) {
        (0, 0) if needs_several || new.iter().all(|case| names_first(case)) => JsonInput::Arguments,
        (0, _) => JsonInput::Value,
        (_, 0) => JsonInput::Arguments,
        _ => return Ok(None),
    };
    config.json_input.get_or_init(|| way);

    let path = suite.dir.join(CONFIG);
    let source = Source::read(&path)?;
    let Ok(mut document) = source.text.parse::<DocumentMut>() else {
        refuse!("{} changed while it was read", path.display())
    };
    document["json_input"] = value(serde_json::json!(way).as_str().unwrap_or_default());
    if let Some(mut key) = document.key_mut("json_input") {
        key.leaf_decor_mut().set_prefix(
            "# How a JSON input is passed: as the function's one \"value\", or as named \"arguments\".\n",
        );
    }
    Ok(Some((path, format!("{}{document}", source.mark).into_bytes())))
}
