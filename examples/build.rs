//! With the `embed` feature, makes this package's tests load the libpython that they were built for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "embed")]
    pyo3_build_config::add_libpython_rpath_link_args();
}
