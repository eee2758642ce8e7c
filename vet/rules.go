package vet

// A rule is one sort of finding. Its name also names its flag.
type rule string

const (
	addressRule     rule = "address"
	clockRule       rule = "clock"
	directiveRule   rule = "directive"
	environmentRule rule = "environment"
	fuseRule        rule = "fuse"
	goroutineRule   rule = "goroutine"
	mapOrderRule    rule = "maporder"
	mathRule        rule = "math"
	overflowRule    rule = "overflow"
	poolRule        rule = "pool"
	randomRule      rule = "random"
	seedRule        rule = "seed"
	selectRule      rule = "select"
	tiesRule        rule = "ties"
	variableRule    rule = "variable"
	zoneRule        rule = "zone"
)

var ruleDocs = map[rule]string{
	addressRule:     "addresses that are used as numbers",
	clockRule:       "reads of the clock",
	directiveRule:   "//laige: comments that do nothing",
	environmentRule: "reads of the environment and of the machine's properties",
	fuseRule:        "float products that some targets fuse with a sum",
	goroutineRule:   "goroutines that change something",
	mapOrderRule:    "code that depends on the order of a map",
	mathRule:        "math functions that vary by CPU",
	overflowRule:    "products that overflow an int of 32 bits",
	poolRule:        "values from a sync.Pool",
	randomRule:      "draws from a source that no two processes share",
	seedRule:        "calls of rand.Seed",
	selectRule:      "select statements",
	tiesRule:        "unstable sorts that leave ties",
	variableRule:    "variables that a tick changes and no snapshot holds",
	zoneRule:        "uses of the machine's time zone",
}

// ruleIsOn has each rule's flag.
var ruleIsOn = map[rule]*bool{}

// ruleDoubts says how often the findings of a rule are harmless, from 0 for hardly ever.
var ruleDoubts = map[rule]int{
	clockRule: 1, environmentRule: 2, goroutineRule: 2, selectRule: 2, poolRule: 2, tiesRule: 1, zoneRule: 1, overflowRule: 3, mathRule: 3, fuseRule: 4,
}
