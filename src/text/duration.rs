//! Durations as Go and kubectl write them.

use std::time::Duration;

pub fn parse(text: &str) -> Result<Duration, String> {
    let parsed = text.parse::<kube::core::Duration>().ok().filter(|it| !it.is_negative());
    // Go's durations are 64-bit nanoseconds.
    let fits = |duration: &Duration| i64::try_from(duration.as_nanos()).is_ok();
    parsed
        .map(Duration::from)
        .filter(|it| fits(it) && !text.trim_start_matches('+').is_empty())
        .ok_or_else(|| {
            format!(
                "{text:?} is not a duration; write a number and a unit, as in 90s, 10m or 1h30m"
            )
        })
}

/// The two largest units: `45s`, `3h12m`, `4d2h`.
pub fn brief(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let (large, large_unit, small, small_unit) = match seconds {
        0 if !duration.is_zero() => return format!("{}ms", duration.as_millis()),
        0..60 => return format!("{seconds}s"),
        60..3600 => (seconds / 60, 'm', seconds % 60, 's'),
        3600..172_800 => (seconds / 3600, 'h', seconds % 3600 / 60, 'm'),
        _ => (seconds / 86_400, 'd', seconds % 86_400 / 3600, 'h'),
    };
    match small {
        0 => format!("{large}{large_unit}"),
        _ => format!("{large}{large_unit}{small}{small_unit}"),
    }
}

/// In a form that `parse` reads back.
pub fn exact(duration: Duration) -> String {
    let brief = brief(duration);
    if parse(&brief) == Ok(duration) { brief } else { format!("{}s", duration.as_secs_f64()) }
}

/// Whole seconds from `earlier` to `later`, and zero if they are the other way round.
pub fn between(earlier: jiff::Timestamp, later: jiff::Timestamp) -> Duration {
    Duration::from_secs(later.duration_since(earlier).as_secs().try_into().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_go_durations() {
        for (text, millis) in [("0", 0), ("90s", 90_000), ("1h30m", 5_400_000), ("1.5s", 1500)] {
            assert_eq!(parse(text), Ok(Duration::from_millis(millis)));
        }
    }

    #[test]
    fn refuses_everything_else() {
        for text in ["", "10", "1d", "-5m", "m", "1h30", "1..5s", "99999999999999999999h"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shows_two_units() {
        let shown = [0, 59, 600, 11_525, 352_800].map(|s| brief(Duration::from_secs(s)));
        assert_eq!(shown, ["0s", "59s", "10m", "3h12m", "4d2h"]);
    }
}
