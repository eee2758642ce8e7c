package play

import (
	"errors"
	"fmt"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/replay"
)

// Rejected reports why logs could not be played.
func Rejected(t *cli.Tool, err error) error {
	all := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		all = joined.Unwrap()
	}
	reported := false
	for _, each := range all {
		if mismatch, ok := errors.AsType[*replay.IdentityError](each); ok {
			sayIdentity(t, mismatch)
			reported = true
		}
	}
	if reported {
		return cli.ExitTrouble
	}
	if _, ok := errors.AsType[*replay.FormatError](err); ok {
		return cli.InStage("log", err)
	}
	return cli.InStage("engine", err)
}

func sayIdentity(t *cli.Tool, e *replay.IdentityError) {
	t.Say("%s", fault.Detail(e))
	config := IdentityRows(e.Game)
	for i, row := range IdentityRows(e.Log) {
		verdict := "match"
		if row != config[i] {
			verdict = "DIFFERS"
		}
		t.Detail("%-20s %s  log=%s  config=%s", row.Name, verdict, row.Value, config[i].Value)
	}
	switch {
	case e.Log.Seed != e.Game.Seed:
		t.Say("to play it with its own seed, give --seed 0x%x", e.Log.Seed)
	case e.Log.SchemaHash == e.Game.SchemaHash:
		t.Say("give the config that it was recorded with in --config")
	}
}

// An IdentityRow is one field of an identity, as the C++ tools name and print it.
type IdentityRow struct{ Name, Value string }

// IdentityRows lists the fields of an identity.
func IdentityRows(id replay.Identity) []IdentityRow {
	return []IdentityRow{
		{"seed", cli.Hex(id.Seed)},
		{"tick_rate_hz", fmt.Sprint(id.TickRate)},
		{"component_schema_hash", cli.Hex(id.SchemaHash)},
		{"math_backend_id", fmt.Sprint(uint32(id.Backend))},
		{"config_hash", cli.Hex(id.ConfigHash)},
	}
}
