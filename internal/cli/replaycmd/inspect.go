package replaycmd

import (
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/tool/inputfile"
	"github.com/laige-go/laige/replay"
)

var (
	inspectFlag = cli.Selector("inspect")
	framesFlag  = cli.Switch("frames")
)

// Inspecting needs no game, so it works on the log of any.
var inspectMode = cli.Mode{
	Name:     "--inspect",
	Chosen:   inspectFlag.Given,
	Flags:    []cli.Flag{inspectFlag, framesFlag, play.MaxBytes, cli.JSON},
	Operands: 1,
	Help:     "  --inspect LOG [--frames]           print a log's identity, or its input\n",
	Run:      inspect,
}

type inspectJSON struct {
	Mode       string       `json:"mode"`
	Version    int          `json:"version"`
	Frames     uint64       `json:"frames"`
	Bytes      int64        `json:"bytes"`
	InputBytes int64        `json:"input_bytes"`
	Identity   identityJSON `json:"identity"`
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
	log, err := replay.Open(t.Operands[0], play.MaxBytes.Get(t))
	if err != nil {
		return cli.InStage("log", err)
	}
	defer log.Close()
	switch {
	case framesFlag.Get(t):
		return printInputs(t, log)
	case cli.JSON.Get(t):
		cli.PrintJSON(t, inspectJSON{
			Mode: "inspect", Version: 1, Frames: log.Frames(), Bytes: log.Size(), InputBytes: log.InputSize(),
			Identity: identityToJSON(log.Identity()),
		})
	default:
		t.Printf("replay_log version=1\nframes=%d\nbytes=%d\ninput_bytes=%d\n", log.Frames(), log.Size(), log.InputSize())
		for _, row := range play.IdentityRows(log.Identity()) {
			t.Printf("%s=%s\n", row.Name, row.Value)
		}
	}
	return nil
}

// printInputs prints a log's frames as an input file.
func printInputs(t *cli.Tool, log *replay.Log) error {
	var tick uint64
	var line []byte
	for input, err := range log.Inputs() {
		if err != nil {
			return cli.InStage("log", err)
		}
		tick++
		if len(input) > 0 {
			line = inputfile.AppendLine(line[:0], tick, input)
			t.Stdout.Write(line)
		}
	}
	return nil
}
