package fault

// A Remedy is the part of a message that tells a caller what to do, in the
// words of the Go API. The command line has its own words for each one, which
// name a flag instead, so a library never has to know of any flag.
type Remedy string

// The remedies. The command line finds them by their text, so none may be a
// part of another.
const (
	RaiseReadCap     Remedy = "pass a larger maxBytes"
	RaiseRecordCap   Remedy = "raise RecordOptions.MaxBytes"
	RunInTurn        Remedy = "run them in turn (detcheck.Options.Serial)"
	RecoverFrames    Remedy = "save them with replay.Recover"
	RecoverLeftover  Remedy = "which replay.Recover can make a log of"
	NothingToRecover Remedy = "so replay.Recover has no frames to save"
	OpenAsBaseline   Remedy = "open it with replay.OpenBaseline"
	OpenAsConfig     Remedy = "read a config with sim.LoadConfig"
	UseLauncher      Remedy = "give it a Scenario.Launcher"
	MoveArguments    Remedy = "put its arguments in Scenario.Args"
	RaiseTimeout     Remedy = "raise Options.Timeout"
	RaiseMaxTicks    Remedy = "raise Options.MaxTicks"
	RaiseRepeat      Remedy = "a higher Options.Repeat"
)
