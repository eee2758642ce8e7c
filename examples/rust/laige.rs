//! A black box and a scenario for Rust, through laige.h as a library.
//! It has never met an engine.

use std::ffi::{CStr, CString};
use std::os::raw::{c_char, c_int, c_void};

/// A state lists its fields, in an order that depends on nothing else.
pub trait State {
    fn visit(&self, v: &mut Visitor);
}

/// A visitor takes the fields of one state.
pub struct Visitor {
    raw: *mut c_void,
    name: Vec<u8>,
}

/// Returns a name with a 0 after it, which is valid until the buffer is used again.
fn terminated(buffer: &mut Vec<u8>, name: &str) -> *const c_char {
    buffer.clear();
    buffer.extend_from_slice(name.as_bytes());
    buffer.push(0);
    buffer.as_ptr().cast()
}

// SAFETY: In each method, raw lives for as long as the call that has lent it.
impl Visitor {
    pub fn int(&mut self, name: &str, value: i64) {
        unsafe { laige_int(self.raw, terminated(&mut self.name, name), value) }
    }

    pub fn float(&mut self, name: &str, value: f32) {
        unsafe { laige_float(self.raw, terminated(&mut self.name, name), value) }
    }

    /// Visits an object as `name[id]`.
    pub fn object(&mut self, name: &str, id: i64, object: &impl State) {
        unsafe { laige_enter_at(self.raw, terminated(&mut self.name, name), id) }
        object.visit(self);
        unsafe { laige_leave(self.raw) }
    }
}

/// A slot is where the library finds the state. The game may move or change that
/// between two calls, so each call lends it afresh.
struct Slot<S>(Box<std::cell::Cell<*const S>>);

impl<S: State> Slot<S> {
    fn new() -> Self {
        Slot(Box::new(std::cell::Cell::new(std::ptr::null())))
    }

    fn address(&self) -> *const c_void {
        self.0.as_ptr().cast()
    }

    fn lend<R>(&self, state: &S, call: impl FnOnce() -> R) -> R {
        self.0.set(state);
        let result = call();
        self.0.set(std::ptr::null());
        result
    }

    unsafe extern "C" fn visit(visitor: *mut c_void, slot: *const c_void) {
        // SAFETY: The slot outlives the box or the run, and holds null or a state that is lent.
        if let Some(state) = (*slot.cast::<*const S>()).as_ref() {
            state.visit(&mut Visitor {
                raw: visitor,
                name: Vec::new(),
            });
        }
    }
}

/// This is a `laige_box_options`. Zeros stand for the defaults.
#[repr(C)]
struct BoxOptions {
    seed: u64,
    rest: [usize; 6],
}

/// A black box keeps the recent past of a shipped game.
pub struct BlackBox<S> {
    raw: *mut c_void,
    slot: Slot<S>,
}

// SAFETY: In each method, raw is a box that has not been freed, or null, which the library takes too.
impl<S: State> BlackBox<S> {
    /// Takes the seed of the match, which a replay gets from `Run::seed`.
    pub fn new(seed: u64) -> Self {
        let slot = Slot::new();
        let options = BoxOptions { seed, rest: [0; 6] };
        let raw = unsafe { laige_box_new(Slot::<S>::visit, slot.address(), &options) };
        BlackBox { raw, slot }
    }

    pub fn begin(&mut self, state: &S, input: &[u8]) {
        self.slot.lend(state, || unsafe {
            laige_box_begin(self.raw, input.as_ptr(), input.len())
        })
    }

    pub fn step(&mut self, state: &S, name: &str) {
        self.slot.lend(state, || unsafe {
            laige_box_step(self.raw, terminated(&mut Vec::new(), name))
        })
    }

    /// Returns the checksum for the peers, or 0 for none.
    pub fn end(&mut self, state: &S) -> u64 {
        self.slot.lend(state, || unsafe { laige_box_end(self.raw) })
    }

    pub fn save(&mut self, state: &S, path: &str) -> Result<(), String> {
        let path = CString::new(path).map_err(|error| error.to_string())?;
        if self
            .slot
            .lend(state, || unsafe { laige_box_save(self.raw, path.as_ptr()) })
        {
            return Ok(());
        }
        let error = unsafe { CStr::from_ptr(laige_box_error(self.raw)) };
        Err(error.to_string_lossy().into_owned())
    }
}

impl<S> Drop for BlackBox<S> {
    fn drop(&mut self) {
        // SAFETY: Nothing uses the box again.
        unsafe { laige_box_free(self.raw) }
    }
}

/// These are the public fields at the start of a `laige_run`.
#[repr(C)]
struct RunStart {
    seed: u64,
    tick_rate: u32,
    schema_hash: u64,
    backend: u32,
    config_hash: u64,
    tick: u64,
    input: *const u8,
    input_size: usize,
}

/// A run is a scenario, against which laige-detcheck can replay a box.
pub struct Run<S> {
    memory: Vec<u64>,
    slot: Slot<S>,

    // The run keeps pointers into these.
    _arguments: Vec<CString>,
}

// SAFETY: In each method, memory is large enough for a run, and has been opened.
impl<S: State> Run<S> {
    pub fn open(ticks: u64) -> Self {
        // No argument of a process can hold a 0.
        let arguments: Vec<CString> = std::env::args().flat_map(CString::new).collect();
        let pointers: Vec<*const c_char> = arguments.iter().map(|a| a.as_ptr()).collect();
        let mut run = Run {
            memory: vec![0; unsafe { laige_run_size() } / 8 + 1],
            slot: Slot::new(),
            _arguments: arguments,
        };
        let (count, slot) = (pointers.len() as c_int, run.slot.address());
        unsafe {
            laige_open(
                run.raw(),
                count,
                pointers.as_ptr(),
                ticks,
                Slot::<S>::visit,
                slot,
            )
        };
        run
    }

    fn raw(&mut self) -> *mut RunStart {
        self.memory.as_mut_ptr().cast()
    }

    /// Returns the seed to set the match up with.
    pub fn seed(&mut self) -> u64 {
        unsafe { (*self.raw()).seed }
    }

    /// Ends a tick or the set-up, and returns the input of the next tick, if there is one.
    pub fn next(&mut self, state: &S) -> Option<Vec<u8>> {
        let raw = self.raw();
        if !self.slot.lend(state, || unsafe { laige_next(raw) }) {
            return None;
        }
        let RunStart {
            input, input_size, ..
        } = unsafe { raw.read() };
        if input_size == 0 {
            return Some(Vec::new());
        }
        Some(unsafe { std::slice::from_raw_parts(input, input_size) }.to_vec())
    }

    pub fn step(&mut self, state: &S, name: &str) {
        let raw = self.raw();
        self.slot.lend(state, || unsafe {
            laige_step(raw, terminated(&mut Vec::new(), name))
        })
    }

    /// Returns the program's exit code.
    pub fn close(mut self, state: &S) -> i32 {
        let raw = self.raw();
        self.slot.lend(state, || unsafe { laige_close(raw) })
    }
}

type Visit = unsafe extern "C" fn(visitor: *mut c_void, state: *const c_void);

#[link(name = "laige")]
extern "C" {
    fn laige_int(visitor: *mut c_void, name: *const c_char, value: i64);
    fn laige_float(visitor: *mut c_void, name: *const c_char, value: f32);
    fn laige_enter_at(visitor: *mut c_void, name: *const c_char, index: i64);
    fn laige_leave(visitor: *mut c_void);

    fn laige_box_new(visit: Visit, state: *const c_void, options: *const BoxOptions) -> *mut c_void;
    fn laige_box_begin(raw: *mut c_void, input: *const u8, size: usize);
    fn laige_box_step(raw: *mut c_void, name: *const c_char);
    fn laige_box_end(raw: *mut c_void) -> u64;
    fn laige_box_save(raw: *mut c_void, path: *const c_char) -> bool;
    fn laige_box_error(raw: *const c_void) -> *const c_char;
    fn laige_box_free(raw: *mut c_void);

    fn laige_run_size() -> usize;
    fn laige_open(
        run: *mut RunStart,
        argc: c_int,
        argv: *const *const c_char,
        ticks: u64,
        visit: Visit,
        state: *const c_void,
    );
    fn laige_next(run: *mut RunStart) -> bool;
    fn laige_step(run: *mut RunStart, name: *const c_char);
    fn laige_close(run: *mut RunStart) -> c_int;
}
