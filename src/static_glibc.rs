//! Keeps a program that holds its own glibc from loading parts of the machine's.

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    /// glibc declares this in `nss.h`. It replaces one line of /etc/nsswitch.conf for this process.
    fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
}

/// Limits the look-ups of hosts and of the home folder to the services that are built into glibc.
///
/// Any other service in /etc/nsswitch.conf is a shared library. It brings the machine's own glibc
/// into the process, which then crashes if the two versions differ.
pub fn use_built_in_name_services() {
    for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: Both strings end in NUL, and `main` calls this before it starts any thread.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}
