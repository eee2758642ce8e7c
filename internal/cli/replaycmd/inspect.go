package replaycmd

import (
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/logfile"
	"github.com/laige-go/laige/replay"
)

var (
	inspectFlag = cli.Selector("inspect")
	framesFlag  = cli.Switch("frames")
)

// Inspecting needs no game, so it works on the files of any.
var inspectMode = cli.Mode{
	Name:     "--inspect",
	Chosen:   inspectFlag.Given,
	Flags:    []cli.Flag{inspectFlag, framesFlag, play.MaxBytes, cli.JSON},
	Operands: 1,
	Help:     "  --inspect FILE [--frames]          describe a log, a save or a black box\n",
	Run:      inspect,
}

type inspectJSON struct {
	Mode       string       `json:"mode"`
	Version    int          `json:"version"`
	Frames     uint64       `json:"frames"`
	Bytes      int64        `json:"bytes"`
	InputBytes int64        `json:"input_bytes"`
	Identity   identityJSON `json:"identity"`
	FirstTick  *uint64      `json:"first_tick,omitempty"`
}

type identityJSON struct {
	Seed       string `json:"seed"`
	TickRate   uint32 `json:"tick_rate_hz"`
	SchemaHash string `json:"component_schema_hash"`
	Backend    uint32 `json:"math_backend_id"`
	ConfigHash string `json:"config_hash"`
}

func identityToJSON(id replay.Identity) identityJSON {
	return identityJSON{
		Seed:       cli.Hex(id.Seed),
		TickRate:   id.TickRate,
		SchemaHash: cli.Hex(id.SchemaHash),
		Backend:    uint32(id.Backend),
		ConfigHash: cli.Hex(id.ConfigHash),
	}
}

func inspect(t *cli.Tool) error {
	if len(t.Operands) == 0 {
		return t.UsageError("--inspect needs a log path")
	}
	if framesFlag.Get(t) && cli.JSON.Get(t) {
		return t.UsageError("--json does not go with --frames")
	}
	path := t.Operands[0]
	kind := kindOf(path)
	switch {
	case kind != safefile.Save && kind != safefile.Box:
		return inspectLog(t, path)
	case framesFlag.Get(t):
		return t.UsageError("--frames needs a log, and %s is %s", path, kind)
	case kind == safefile.Save:
		save, err := play.ReadSave(t, path)
		if err == nil {
			inspectSave(t, save)
		}
		return cli.InStage("save", err)
	}
	box, err := openBox(t, path)
	if err != nil {
		return err
	}
	defer box.Close()
	inspectBox(t, box)
	return nil
}

func inspectLog(t *cli.Tool, path string) error {
	log, err := replay.Open(path, play.MaxBytes.Get(t))
	if err != nil {
		return cli.InStage("log", err)
	}
	defer log.Close()
	if framesFlag.Get(t) {
		return printInputs(t, log)
	}
	report := inspectJSON{
		Mode: "inspect", Version: log.Version(), Frames: log.Frames(), Bytes: log.Size(), InputBytes: log.InputSize(),
		Identity: identityToJSON(log.Identity()),
	}
	if start := log.Start(); start != nil {
		report.FirstTick = new(start.Tick())
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, report)
		return nil
	}
	t.Printf("replay_log version=%d\nframes=%d\nbytes=%d\ninput_bytes=%d\n", report.Version, report.Frames, report.Bytes, report.InputBytes)
	for _, row := range play.IdentityRows(log.Identity()) {
		t.Printf("%s=%s\n", row.Name, row.Value)
	}
	if report.FirstTick != nil {
		t.Printf("first_tick=%d\n", *report.FirstTick)
	}
	return nil
}

// printInputs prints a log's frames as an input file.
func printInputs(t *cli.Tool, log *replay.Log) error {
	tick := play.RunOf(log).First
	var line []byte
	for input, err := range log.Inputs() {
		if err != nil {
			return cli.InStage("log", err)
		}
		tick++
		if len(input) > 0 {
			line = logfile.AppendInputLine(line[:0], tick, input)
			t.Stdout.Write(line)
		}
	}
	return nil
}
