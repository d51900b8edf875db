//! Drives a headless Chromium as a person would, through the DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Sandbox;

/// What every script may call.
const HELPERS: &str = "
    const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const texts = (selector) => all(selector).map((it) => it.innerText.trim());
    const named = (selector, text) => all(selector).find((it) => it.innerText.includes(text));";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    requests: u64,
}

impl Browser {
    /// Opens a file of the sandbox, whose name may be followed by a fragment, in a window 1,280 pixels wide.
    pub fn open(sandbox: &Sandbox, address: &str) -> Self {
        let mut command = sandbox.program("sh");
        // Chromium reads descriptor 3 and writes to 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--remote-debugging-pipe",
        ]);
        command.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut this = Self { process, replies, session: Value::Null, requests: 0 };
        let target = this.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        this.session =
            this.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"]
                .take();
        this.call("Runtime.enable", json!({}));
        this.call("Page.enable", json!({}));
        this.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        this.resize(1280).go(sandbox, address);
        this
    }

    pub fn go(&mut self, sandbox: &Sandbox, address: &str) -> &mut Self {
        self.load("Page.navigate", json!({"url": format!("file://{}", sandbox.path(address).display())}))
    }

    pub fn reload(&mut self) -> &mut Self {
        self.load("Page.reload", json!({}))
    }

    fn load(&mut self, method: &str, parameters: Value) -> &mut Self {
        self.send(method, parameters);
        self.read_until(|message| message["method"] == "Page.loadEventFired");
        self
    }

    pub fn back(&mut self) -> &mut Self {
        self.eval(
            "new Promise((done) => { addEventListener('hashchange', () => done(0)); history.back(); })",
        );
        self
    }

    pub fn resize(&mut self, width: u32) -> &mut Self {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self
    }

    /// Clicks with the mouse on the first element in view that matches `selector` and holds `text`.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) -> &mut Self {
        let script = format!(
            "const it = named({}, {}); it.scrollIntoView({{block: 'center', inline: 'center'}});
             const box = it.getClientRects()[0]; ({{x: box.x + Math.min(box.width / 2, 8), y: box.y + box.height / 2}})",
            json!(selector),
            json!(text)
        );
        let point = self.eval(&script);
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": kind, "x": point["x"], "y": point["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
        self
    }

    /// Replaces the text of the filter.
    pub fn filter(&mut self, text: &str) -> &mut Self {
        self.eval("document.getElementById('filter').select(); document.getElementById('filter').focus()");
        self.call("Input.insertText", json!({"text": text}));
        self
    }

    /// Presses `Tab`, `Enter`, `/`, `Control+c` or `Control+v`.
    pub fn press(&mut self, key: &str) -> &mut Self {
        let mut event = match key {
            "Tab" => json!({"key": "Tab", "windowsVirtualKeyCode": 9}),
            "Enter" => json!({"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}),
            "Control+c" => json!({"key": "c", "modifiers": 2, "commands": ["copy"]}),
            "Control+v" => json!({"key": "v", "modifiers": 2, "commands": ["paste"]}),
            _ => json!({"key": key, "text": key}),
        };
        for kind in ["keyDown", "keyUp"] {
            event["type"] = kind.into();
            self.call("Input.dispatchKeyEvent", event.clone());
        }
        self
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let expression = format!("{{{HELPERS}\n{script}}}");
        let parameters = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", parameters);
        assert!(reply["exceptionDetails"].is_null(), "{script}\n{reply:#}");
        reply["result"]["value"].take()
    }

    /// Asserts that a script gives this value.
    #[track_caller]
    pub fn has(&mut self, script: &str, expected: impl serde::Serialize) -> &mut Self {
        assert_eq!(self.eval(script), json!(expected), "{script}");
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let shown = self.eval("document.body.innerText");
        assert!(shown.as_str().unwrap().contains(text), "{text:?} is not in:\n{}", shown.as_str().unwrap());
        self
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.send(method, parameters);
        let mut reply = self.read_until(|message| message["id"] == id);
        assert!(reply["error"].is_null(), "{method}: {reply:#}");
        reply["result"].take()
    }

    fn send(&mut self, method: &str, parameters: Value) -> u64 {
        self.requests += 1;
        let mut request = json!({"id": self.requests, "method": method, "params": parameters});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        self.requests
    }

    /// Any error in the page's script, and anything that it logs, fails the test.
    fn read_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            let method = message["method"].as_str().unwrap_or_default();
            assert!(
                !["Runtime.exceptionThrown", "Runtime.consoleAPICalled"].contains(&method),
                "{message:#}"
            );
            if is_wanted(&message) {
                return message;
            }
        }
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let start = Instant::now();
        while self.process.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(10) {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
