//! With the `embed` feature, records which Python installation this build belongs to.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "embed")]
    record_python();
}

#[cfg(feature = "embed")]
fn record_python() {
    pyo3_build_config::add_libpython_rpath_link_args();
    let facts = pyo3_build_config::get()
        .run_python_script("import sys; print(sys.executable, sys.base_prefix, '%d.%d.%d' % sys.version_info[:3], sep='\\n')")
        .expect("the Python that pyo3 builds against should run");
    for (name, value) in ["EXECUTABLE", "HOME", "VERSION"].iter().zip(facts.lines()) {
        println!("cargo::rustc-env=EMBEDDED_PYTHON_{name}={value}");
    }
}
