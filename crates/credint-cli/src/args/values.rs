//! Reading a flag's text, with an error that names the flag.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use credint::{Error, Model, Result, Setting, Within, grammar};

/// A setting as this command's users know it.
pub fn as_flag(setting: &str) -> String {
    format!("--{}", setting.replace('_', "-"))
}

pub fn parse<T: FromStr<Err = Error>>(setting: Setting, text: &str) -> Result<T> {
    text.parse::<T>().within(setting)
}

pub fn parse_given<T: FromStr<Err = Error>>(setting: Setting, text: &Option<String>) -> Result<Option<T>> {
    text.as_deref().map(|text| parse(setting, text)).transpose()
}

pub fn parse_each<T: FromStr<Err = Error>>(setting: Setting, texts: &[String]) -> Result<Vec<T>> {
    texts.iter().map(|text| parse(setting, text)).collect()
}

pub fn number(setting: Setting, text: &Option<String>) -> Result<Option<f64>> {
    text.as_deref().map(grammar::number).transpose().within(setting)
}

/// Takes the name of one of these models.
pub fn model_among(models: &'static [Model]) -> impl TypedValueParser<Value = Model> {
    PossibleValuesParser::new(models.iter().map(|model| model.name)).try_map(|name| name.parse::<Model>())
}

/// Takes the name of any model, and lists each with its flags.
pub fn any_model() -> impl TypedValueParser<Value = Model> {
    let value = |model: &Model| {
        let flags: Vec<String> = model.inputs.iter().map(|input| as_flag(input.setting.name())).collect();
        PossibleValue::new(model.name).help(format!("{} ({})", model.help, flags.join(", ")))
    };
    PossibleValuesParser::new(Model::ALL.iter().map(value)).try_map(|name| name.parse::<Model>())
}
