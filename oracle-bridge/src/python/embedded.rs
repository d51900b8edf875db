//! Runs a Python function in this process, in the installation that this build was made for.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::sync::{LazyLock, Mutex, mpsc};

use pyo3::prelude::*;
use pyo3::{ffi, intern};

use crate::closure::STACK;
use crate::log::tail;
use crate::protocol::Kind;
use crate::{Answer, Closure, Deadlines, Error, FaultKind, Implementation, Outcome, Request};

/// The shim and the `Guest` class. The lock gives functions the interpreter one at a time.
struct Host {
    shim: Py<PyModule>,
    guest: Py<PyAny>,
    runtime: String,
    /// Whether a call has been left running.
    is_stuck: Mutex<bool>,
}

static HOST: LazyLock<Result<Host, String>> = LazyLock::new(|| {
    initialize()?;
    Python::attach(|py| host(py).map_err(|error| error.to_string())).flatten()
});

pub(super) struct Embedded {
    host: &'static Host,
    closure: Closure,
}

impl Embedded {
    pub(super) fn load(settings: String, deadlines: Deadlines) -> Result<Self, Error> {
        let host = HOST.as_ref().map_err(|cause| Error::Start(cause.clone()))?;
        let mut is_stuck = host.is_stuck.lock().unwrap();
        if *is_stuck {
            return Err(Error::Start(STUCK.to_owned()));
        }
        let (sender, loaded) = mpsc::channel();
        let load = move |py: Python<'_>| {
            host.guest.call1(py, (&host.shim, settings)).map_err(|error| error.value(py).to_string())
        };
        let thread = std::thread::Builder::new().stack_size(STACK);
        thread
            .spawn(move || sender.send(Python::attach(load)))
            .map_err(|cause| Error::Start(cause.to_string()))?;
        let Ok(guest) = loaded.recv_timeout(deadlines.startup) else {
            *is_stuck = true;
            return Err(Error::Start(format!("it was still loading after {:?}", deadlines.startup)));
        };
        let guest = guest.map_err(Error::Start)?;
        let closure = Closure::answering(move |request| {
            Python::attach(|py| call(guest.bind(py), request))
                .unwrap_or_else(|error| Outcome::fault(FaultKind::Exception, error.to_string()).into())
        });
        Ok(Self { host, closure: closure.with_timeout(deadlines.request) })
    }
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

    fn runtime(&self) -> Option<String> {
        Some(format!("{} (embedded)", self.host.runtime))
    }
}

const STUCK: &str = "an earlier case hangs in the embedded interpreter, where a call cannot be interrupted";

fn call(guest: &Bound<'_, PyAny>, request: &Request) -> PyResult<Answer> {
    let arguments = (&request.input[..], request.options.json());
    let (kind, body, printed): (Vec<u8>, Vec<u8>, Vec<u8>) =
        guest.call_method1(intern!(guest.py(), "run"), arguments)?.extract()?;
    let kind = Kind::from_word(&kind).expect("the shim knows the protocol");
    Ok(Answer::new(kind.outcome(body), tail(&printed).to_vec()))
}

fn host(py: Python<'_>) -> PyResult<Result<Host, String>> {
    let (running, wanted) = (py.import("sys")?.getattr("version")?.repr()?, env!("EMBEDDED_PYTHON_VERSION"));
    if running != wanted {
        return Ok(Err(format!(
            "this program was built for Python {wanted} but loaded {running}; call \
             pyo3_build_config::add_libpython_rpath_link_args() in your package's build script"
        )));
    }
    let module = |source: &str, name: &CStr| PyModule::from_code(py, &CString::new(source)?, name, name);
    let shim = module(super::SHIM, c"_tribunal_shim")?;
    let guest = module(include_str!("embedded.py"), c"_tribunal_embedded")?.getattr("Guest")?.unbind();
    let runtime = shim.getattr("RUNTIME")?.extract()?;
    Ok(Ok(Host { shim: shim.unbind(), guest, runtime, is_stuck: Mutex::new(false) }))
}

/// Left to itself, Python takes its standard library from the first `python3` on the `PATH`. pyo3 has no
/// safe way to say otherwise, and `PYTHONHOME` would reach every child process.
#[allow(unsafe_code)]
fn initialize() -> Result<(), String> {
    let [executable, home] = [env!("EMBEDDED_PYTHON_EXECUTABLE"), env!("EMBEDDED_PYTHON_HOME")]
        .map(|path| CString::new(path).expect("a path holds no NUL"));
    let mut config = MaybeUninit::<ffi::PyConfig>::uninit();
    let config = config.as_mut_ptr();
    // SAFETY: this runs once, under `HOST`, and follows CPython's documented sequence: `config` is
    // initialized by the first call and cleared after its last use, the strings are copied by the calls
    // that take them, and the GIL is released only after a successful start, which holds it.
    let has_started = unsafe {
        if ffi::Py_IsInitialized() != 0 {
            return Ok(());
        }
        ffi::PyConfig_InitPythonConfig(config);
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
