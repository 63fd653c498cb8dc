//! Reads a number or a boolean that was saved in quotes, and a whole number that was saved as `30.0`.
//!
//! Otherwise one such field would make all of a status unreadable. The reader's type decides, so text stays text.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Result, Value};

#[derive(Clone, Copy)]
pub struct Lenient<'a>(pub &'a Value);

impl<'a> IntoDeserializer<'a, Error> for Lenient<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl Lenient<'_> {
    fn respelt<T: std::str::FromStr>(self) -> Option<T> {
        match self.0 {
            Value::String(text) => text.parse().ok(),
            // Rust prints a whole number without its point.
            Value::Number(number) if number.is_f64() => number.as_f64()?.to_string().parse().ok(),
            _ => None,
        }
    }
}

macro_rules! unquoting {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            match self.respelt() {
                Some(unquoted) => visitor.$visit(unquoted),
                None => self.0.$method(visitor),
            }
        }
    )*};
}

macro_rules! as_usual {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            self.0.$method(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Lenient<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_map(visitor),
            plain => plain.deserialize_any(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let items = self.0.as_array().ok_or_else(|| mismatch("a list"))?;
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(Lenient)))
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        let fields = self.0.as_object().ok_or_else(|| mismatch("a map"))?;
        visitor.visit_map(MapDeserializer::new(fields.iter().map(entry)))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    unquoting! {
        deserialize_bool => visit_bool,
        deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
    }

    as_usual! { deserialize_str deserialize_string deserialize_ignored_any }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 u8 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

fn entry<'a>((key, field): (&'a String, &'a Value)) -> (&'a str, Lenient<'a>) {
    (key, Lenient(field))
}

fn mismatch(expected: &str) -> Error {
    serde::de::Error::custom(format_args!("expected {expected}"))
}
