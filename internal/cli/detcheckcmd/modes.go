package detcheckcmd

import (
	"strings"

	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/cli"
)

// modes are tried in order, and the last is the default.
var modes = []cli.Mode{
	{
		Name:   "--scenario",
		Chosen: syntheticFlag.Given,
		Check:  checkEntries,
		Flags:  reportFlags(syntheticFlag, ticksFlag, seedFlag),
		Help:   "  --scenario=synthetic[-perturbed] [--ticks=N] [--seed=S]     a self-test\n",
		Run:    synthetic,
	},
	{
		Name:     "--compare",
		Chosen:   compareFlag.Given,
		Check:    checkEntries,
		Flags:    reportFlags(compareFlag, maxTicksFlag),
		Operands: cli.AnyOperands,
		Help:     "  --compare FILE_A FILE_B ...     compare saved hash streams\n",
		Run:      compare,
	},
	{
		Name:   "--compare-combined",
		Chosen: combinedFlag.Given,
		Check:  checkEntries,
		Flags:  reportFlags(combinedFlag, maxTicksFlag),
		Help:   "  --compare-combined=FILE         judge the saved stdout of a two-phase check\n",
		Run:    compareCombined,
	},
	{
		Name:     "--matrix",
		Chosen:   matrixFlag.Given,
		Check:    checkEntries,
		Flags:    scenarioFlags(matrixFlag, targetsFlag, locateFlag),
		Trailing: true,
		Help: `  --matrix=PACKAGE [--targets=L]  compare a Go package's native build with
                                  ` + strings.Join(matrix.Targets, ",") + "\n",
		Run: cli.Supervised(runMatrix),
	},
	{
		Name:     "--build",
		Chosen:   buildsMatrix,
		Check:    checkEntries,
		Flags:    scenarioFlags(buildFlag, targetsFlag, ownTargetFlag, locateFlag),
		Trailing: true,
		Help: `  --build=COMMAND [--targets=L]   compare a C or C++ program's native build with
      [--target NAME=FLAGS]       ` + strings.Join(matrix.CompilerTargets[:6], ",") + `,
                                  ` + strings.Join(matrix.CompilerTargets[6:], ",") + ", and one's own\n",
		Run: cli.Supervised(runBuild),
	},
	{
		Name:     "--box",
		Chosen:   boxFlag.Given,
		Check:    needProgram,
		Flags:    drivenFlags(boxFlag, repeatFlag),
		Trailing: true,
		Help:     "  --box=FILE                      compare a box with --package, --build, --run-a\n",
		Run:      cli.Supervised(withProgram(checkBox)),
	},
	{
		Name:     "--triage",
		Chosen:   triageFlag.Given,
		Check:    needProgram,
		Flags:    programFlags(triageFlag, cli.Shard, cli.JSON),
		Trailing: true,
		Help:     "  --triage=DIR [--shard I/N]      sort a folder of such a game's boxes\n",
		Run:      cli.Supervised(withProgram(triageFolder)),
	},
	{
		Name:     "--audit",
		Chosen:   auditFlag.Get,
		Check:    needProgram,
		Flags:    programFlags(auditFlag, maxTicksFlag, cli.JSON),
		Trailing: true,
		Help:     "  --audit                         list the members that its visit leaves out\n",
		Run:      cli.Supervised(withProgram(audit)),
	},
	{
		Name:     "--sync-test",
		Chosen:   cli.SyncTest.Get,
		Check:    needProgram,
		Flags:    drivenFlags(cli.SyncTest, cli.Depth, cli.FreshEvery, maxTicksFlag),
		Trailing: true,
		Help:     "  --sync-test [--depth N]         test the restores of such a game\n",
		Run:      cli.Supervised(withProgram(syncTest)),
	},
	{
		Name:     "--build with --exec-a or --exec-b",
		Chosen:   buildFlag.Given,
		Check:    checkCensus,
		Flags:    scenarioFlags(buildFlag, locateFlag, censusFlag, sideA.argument, sideA.launcher, sideB.argument, sideB.launcher),
		Trailing: true,
		Help:     "  --build=COMMAND --exec-b=CMD    run its native build as both sides\n",
		Run:      cli.Supervised(runPair),
	},
	{
		Name:     "--build-a and --build-b",
		Chosen:   func(t *cli.Tool) bool { return sideA.build.Given(t) || sideB.build.Given(t) },
		Check:    needBuilds,
		Flags:    scenarioFlags(sideA.build, sideB.build, locateFlag, censusFlag, sideA.argument, sideA.launcher, sideB.argument, sideB.launcher),
		Trailing: true,
		Help:     "  --build-a=CMD --build-b=CMD     build and compare two versions in C or C++\n",
		Run:      cli.Supervised(runPair),
	},
	{
		Name:     "--package-a and --package-b",
		Chosen:   func(t *cli.Tool) bool { return sideA.pkg.Given(t) || sideB.pkg.Given(t) },
		Check:    needVersions,
		Flags:    scenarioFlags(sideA.pkg, sideB.pkg, locateFlag, censusFlag, sideA.argument, sideA.launcher, sideB.argument, sideB.launcher),
		Trailing: true,
		Help:     "  --package-a=DIR --package-b=DIR  build and compare two versions of a Go game\n",
		Run:      cli.Supervised(runPair),
	},
	{
		Name:     "--package",
		Chosen:   packageFlag.Given,
		Check:    checkCensus,
		Flags:    scenarioFlags(packageFlag, locateFlag, censusFlag, sideA.argument, sideA.launcher, sideB.argument, sideB.launcher),
		Trailing: true,
		Help:     "  --package=PACKAGE               build a Go package, and run it as both sides\n",
		Run:      cli.Supervised(runPair),
	},
	{
		Name:     "--run-a and --run-b",
		Check:    needPair,
		Flags:    scenarioFlags(censusFlag, locateFlag, sideA.program, sideA.argument, sideA.launcher, sideB.program, sideB.argument, sideB.launcher),
		Trailing: true,
		Help:     "  --run-a=BIN --run-b=BIN         compare the hashes that two programs print\n",
		Run:      cli.Supervised(runPair),
	},
}
