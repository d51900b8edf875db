//! Lists the ways in which an input's options might be made plainer.

use tribunal_bridge::{OptionValue, Options};

use crate::fuzz::input::{Body, Input};

/// At how many places a stretch of the input is cut along with a number.
const MAX_CUTS: usize = 32;

/// Each option at its default, then at lesser values. A lesser number is also tried with less input, since a width
/// or a limit may matter only in proportion to it.
pub fn plainer(defaults: &Options, input: &Input) -> Vec<Input> {
    let (mut alone, mut with_cuts) = (Vec::new(), Vec::new());
    for (name, value) in input.options.values() {
        let with = |value| Input { body: input.body.clone(), options: input.options.with(name, value) };
        alone.push(with(defaults.values()[name].clone()));
        match value {
            OptionValue::Boolean(_) => alone.push(with(OptionValue::Boolean(false))),
            OptionValue::Integer(number) => {
                for lesser in [0, 1, 2, 3, 4, number / 2, number - number.signum()] {
                    let plainer = with(OptionValue::Integer(lesser));
                    let less = number.abs_diff(lesser) as usize;
                    if let Body::Raw(bytes) = &input.body
                        && lesser < *number
                        && less <= bytes.len()
                    {
                        let cut = |start: usize| Input {
                            body: Body::Raw([&bytes[..start], &bytes[start + less..]].concat()),
                            ..plainer.clone()
                        };
                        with_cuts.extend((0..=bytes.len() - less).take(MAX_CUTS).map(cut));
                    }
                    alone.push(plainer);
                }
            }
            OptionValue::String(text) => {
                let shorter = ["", "a", &text[..text.floor_char_boundary(text.len() / 2)]];
                alone.extend(shorter.map(|text| with(OptionValue::String(text.to_owned()))));
            }
        }
    }
    [alone, with_cuts].concat()
}
