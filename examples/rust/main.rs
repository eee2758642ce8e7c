//! A game in Rust that keeps a black box. With `WINDY` set, a setting leaks into it.
//!
//!     cc -O2 -c -fPIC -DLAIGE_LIBRARY -x c ../../include/laige.h -o laige.o
//!     ar rcs liblaige.a laige.o
//!     rustc --edition 2021 -L . main.rs -o kites
//!     WINDY=1 ./kites play player.lgbox
//!     laige-detcheck --run-a=./kites --box=player.lgbox

mod laige;

use laige::{BlackBox, Run, State, Visitor};

struct Sky {
    breeze: f32,
    tick: i64,
    kites: Vec<Kite>,
}

struct Kite {
    id: i64,
    height: f32,
}

impl Sky {
    fn new(seed: u64) -> Self {
        Sky {
            breeze: (seed % 8) as f32,
            tick: 0,
            kites: Vec::new(),
        }
    }

    fn launch(&mut self, input: &[u8]) {
        self.tick += 1;
        if input == [1] {
            self.kites.push(Kite {
                id: self.tick,
                height: self.breeze,
            });
        }
    }

    fn rise(&mut self) {
        let is_windy = self.tick > 50 && std::env::var_os("WINDY").is_some();
        for kite in &mut self.kites {
            kite.height += if is_windy && kite.id == 40 { 0.75 } else { 0.5 };
        }
    }
}

impl State for Sky {
    fn visit(&self, v: &mut Visitor) {
        v.int("tick", self.tick);
        for kite in &self.kites {
            v.object("kite", kite.id, kite);
        }
    }
}

impl State for Kite {
    fn visit(&self, v: &mut Visitor) {
        v.float("height", self.height);
    }
}

/// This is the shipped game.
fn play(path: &str) -> Result<(), String> {
    let seed = 2;
    let mut sky = Sky::new(seed);
    let mut black_box = BlackBox::new(seed);
    for tick in 1..=100 {
        let input = [u8::from(tick % 20 == 0)];
        black_box.begin(&sky, &input);
        sky.launch(&input);
        black_box.step(&sky, "launch");
        sky.rise();
        black_box.step(&sky, "rise");
        black_box.end(&sky);
    }
    black_box.save(&sky, path)
}

/// This is the same game for laige-detcheck to run.
fn scenario() -> i32 {
    let mut run = Run::open(100);
    let mut sky = Sky::new(run.seed());
    while let Some(input) = run.next(&sky) {
        sky.launch(&input);
        run.step(&sky, "launch");
        sky.rise();
        run.step(&sky, "rise");
    }
    run.close(&sky)
}

fn main() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().collect();
    match arguments.as_slice() {
        [_, command, path] if command == "play" => play(path),
        _ => std::process::exit(scenario()),
    }
}
