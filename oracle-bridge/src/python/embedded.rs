//! Runs a Python function in this process, in the installation that this build was made for.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock, Mutex, mpsc};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{ffi, intern};

use super::facts::{FactLog, Observed};
use crate::closure::STACK;
use crate::log::tail;
use crate::protocol::{Abilities, Kind};
use crate::{Answer, Closure, Deadlines, Error, FaultKind, Implementation, Outcome, Request};

/// The `Guest` class, which loads a function. The lock gives functions the interpreter one at a time.
struct Host {
    guest: Py<PyAny>,
    runtime: String,
    /// Whether a call has been left running.
    is_stuck: Mutex<bool>,
}

static HOST: LazyLock<Result<Host, String>> = LazyLock::new(|| {
    initialize()?;
    Python::attach(|py| host(py).map_err(|error| error.to_string())).flatten()
});

struct Embedded {
    host: &'static Host,
    closure: Closure,
}

pub(super) fn load(settings: String, deadlines: Deadlines) -> Result<Observed, Error> {
    let host = HOST.as_ref().map_err(|cause| Error::Start(cause.clone()))?;
    let mut is_stuck = host.is_stuck.lock().unwrap();
    if *is_stuck {
        return Err(Error::Start(STUCK.to_owned()));
    }
    let (sender, loaded) = mpsc::channel();
    let load = move |py: Python<'_>| {
        let guest = host.guest.call1(py, (settings,)).map_err(|error| error.value(py).to_string())?;
        let facts = guest.call_method0(py, "take_facts").and_then(|facts| facts.extract::<Vec<u8>>(py));
        Ok((guest, facts.map_err(|error| error.to_string())?))
    };
    let thread = std::thread::Builder::new().stack_size(STACK);
    thread
        .spawn(move || sender.send(Python::attach(load)))
        .map_err(|cause| Error::Start(cause.to_string()))?;
    let Ok(guest) = loaded.recv_timeout(deadlines.startup) else {
        *is_stuck = true;
        return Err(Error::Start(format!("it was still loading after {:?}", deadlines.startup)));
    };
    let (guest, facts) = guest.map_err(Error::Start)?;
    let log = FactLog::default();
    log.take_in(&facts);
    let listener = log.clone();
    let closure = Closure::answering(move |request| {
        Python::attach(|py| call(guest.bind(py), request, &listener))
            .unwrap_or_else(|error| Outcome::fault(FaultKind::Exception, error.to_string()).into())
    });
    Ok(Observed::new(Embedded { host, closure: closure.with_timeout(deadlines.request) }, log))
}

impl Implementation for Embedded {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        let mut is_stuck = self.host.is_stuck.lock().unwrap();
        if *is_stuck {
            let fault = Outcome::fault(FaultKind::NotRun, STUCK);
            (0..requests.len()).for_each(|index| each(index, fault.clone().into()));
            return Ok(());
        }
        self.closure.run(requests, &mut |index, answer| {
            *is_stuck |= answer.outcome.fault_kind() == Some(FaultKind::Timeout);
            each(index, answer);
        })
    }

    fn abilities(&self) -> Result<Arc<Abilities>, Error> {
        Ok(Arc::new(Abilities::of_python()))
    }

    fn runtime(&self) -> Option<String> {
        Some(format!("{} (embedded)", self.host.runtime))
    }
}

const STUCK: &str = "an earlier case hangs in the embedded interpreter, where a call cannot be interrupted";

fn call(guest: &Bound<'_, PyAny>, request: &Request, log: &FactLog) -> PyResult<Answer> {
    let arguments = (&request.input[..], request.options.json());
    let (kind, body, printed, facts): (Vec<u8>, Vec<u8>, Vec<u8>, Vec<u8>) =
        guest.call_method1(intern!(guest.py(), "run"), arguments)?.extract()?;
    log.take_in(&facts);
    let kind = Kind::from_word(&kind).expect("our Python knows the protocol");
    Ok(kind.answer(body, tail(&printed).to_vec()))
}

fn host(py: Python<'_>) -> PyResult<Result<Host, String>> {
    let (running, wanted) = (py.version_info(), env!("EMBEDDED_PYTHON_VERSION"));
    // Only the number counts: a shared library may have been built at another time than its executable.
    let running = format!("{}.{}.{}", running.major, running.minor, running.patch);
    if running != wanted {
        return Ok(Err(format!(
            "this program was built for Python {wanted} but loaded {running}; call \
             pyo3_build_config::add_libpython_rpath_link_args() in your package's build script"
        )));
    }
    let (globals, builtins) = (PyDict::new(py), py.import("builtins")?);
    globals.set_item("archive", super::script::ARCHIVE.as_bytes())?;
    let code = builtins.call_method1(
        "compile",
        (super::script::calling("archive", "embedded", ""), "<tribunal/start.py>", "exec"),
    )?;
    builtins.call_method1("exec", (code, &globals))?;
    let (guest, runtime) = globals.as_any().get_item("result")?.extract()?;
    Ok(Ok(Host { guest, runtime, is_stuck: Mutex::new(false) }))
}

/// Left to itself, Python takes its standard library from the first `python3` on the `PATH`. pyo3 has no
/// safe way to say otherwise, and `PYTHONHOME` would reach every child process.
#[allow(unsafe_code)]
fn initialize() -> Result<(), String> {
    let [executable, home] = [env!("EMBEDDED_PYTHON_EXECUTABLE"), env!("EMBEDDED_PYTHON_HOME")]
        .map(|path| CString::new(path).expect("a path holds no NUL"));
    let mut config = MaybeUninit::<ffi::PyConfig>::uninit();
    let mut pre_config = MaybeUninit::<ffi::PyPreConfig>::uninit();
    let (config, pre_config) = (config.as_mut_ptr(), pre_config.as_mut_ptr());
    // SAFETY: this runs once, under `HOST`, and follows CPython's documented sequence: each config is
    // initialized before its fields are set, `config` is cleared after its last use, the strings are copied by the calls
    // that take them, and the GIL is released only after a successful start, which holds it.
    let has_started = unsafe {
        if ffi::Py_IsInitialized() != 0 {
            return Ok(());
        }
        ffi::PyPreConfig_InitPythonConfig(pre_config);
        ((*pre_config).use_environment, (*pre_config).utf8_mode) = (0, 1);
        if ffi::PyStatus_Exception(ffi::Py_PreInitialize(pre_config)) != 0 {
            return Err("Python could not be set to use UTF-8".to_owned());
        }
        ffi::PyConfig_InitPythonConfig(config);
        // As for a worker, the environment must not change an answer.
        ((*config).use_environment, (*config).use_hash_seed, (*config).hash_seed) = (0, 1, 0);
        (*config).user_site_directory = std::env::var_os("PYTHONNOUSERSITE").is_none().into();
        (*config).install_signal_handlers = 0;
        (*config).write_bytecode = 0;
        let is_ok = |status| ffi::PyStatus_Exception(status) == 0;
        let has_started =
            is_ok(ffi::PyConfig_SetBytesString(config, &raw mut (*config).executable, executable.as_ptr()))
                && is_ok(ffi::PyConfig_SetBytesString(config, &raw mut (*config).home, home.as_ptr()))
                && is_ok(ffi::Py_InitializeFromConfig(config));
        ffi::PyConfig_Clear(config);
        if has_started {
            ffi::PyEval_SaveThread();
        }
        has_started
    };
    if has_started { Ok(()) } else { Err(format!("the Python in {} did not start", home.to_string_lossy())) }
}
